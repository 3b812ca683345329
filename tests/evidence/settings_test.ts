import assert from "node:assert/strict";
import { parseConfig } from "../../src/project/config/parse.ts";

Deno.test("a limit or a pattern that would not do what it seems to is refused", () => {
  for (
    const [text, message] of [
      ['[evidence]\nmax_age = "90 days"', /max_age.*not an age/],
      ['[evidence]\nmax_age = "0d"', /not an age/],
      ["[evidence]\nmax_age = 90", /max_age/],
      ['[evidence]\nmax_bytes = "10G"', /max_bytes/],
      ["[redact]\npatterns = ['(?<=key=)x(']", /invalid pattern/],
      ["[redact]\npatterns = ['x*']", /matches the empty text/],
      ['[redact]\npatterns = ["\\bAKIA"]', /single quotes/],
    ]
  ) assert.throws(() => parseConfig({ text }), { code: "invalid_config", message });
});

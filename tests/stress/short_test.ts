import assert from "node:assert/strict";
import { testWith } from "../support/needs.ts";
import { REPO } from "../support/project.ts";

for (const runtime of ["deno", "node"]) {
  testWith(
    ["/proc/self/status"],
    `mixed calls through the server on ${runtime} leave nothing behind`,
    async () => {
      const args = [
        "task",
        "--quiet",
        "stress",
        "--only",
        "mixed",
        "--calls",
        "400",
        "--runtime",
        runtime,
      ];
      const output = await new Deno.Command(Deno.execPath(), { args, cwd: REPO }).output();
      const text = new TextDecoder().decode(output.stdout) +
        new TextDecoder().decode(output.stderr);
      assert.equal(output.code, 0, text);
      assert.match(text, /^OK: 400 calls, [1-9]\d* reloads/m);
    },
  );
}

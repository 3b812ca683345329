import assert from "node:assert/strict";
import { LOGIN, manifest, SCOPE, site } from "../backends/browser/site.ts";
import { cli } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";

testWith(["chromium"], "with DEBUG=*, what a browser types stays out of stderr", async () => {
  const extra = `[browser.commands.type_text.args.text]\ntype = "literal_text"\nsensitive = true`;
  using project = tempProject({
    "tools/web.clad.toml": manifest({ extra }),
    "scope/scope.toml": SCOPE,
  });
  await using server = site(LOGIN);
  const stdin = `navigate {"url": "${server.origin}/login"}
type_text {"selector": "[name=password]", "text": "correct-horse-battery"}\n`;
  const { code, stdout, stderr } = await cli(project, ["session", "web"], {
    stdin,
    env: { DEBUG: "*" },
  });
  assert.equal(code, 0, stdout + stderr);
  assert.doesNotMatch(stdout + stderr, /correct-horse|puppeteer/);
});

import assert from "node:assert/strict";
import { addToken, listTokens, removeTokens } from "../../src/server/auth/token_edits.ts";
import { utf16le } from "../output/support.ts";
import { tempProject } from "../support/project.ts";

const OLD = "old-0123456789abcdef";

Deno.test("tokens are added and removed whatever form the file has", () => {
  for (
    const content of [
      `[tokens]\r\n${OLD} = "bob" # since May\r\n`,
      `\ufeff[tokens]\n'${OLD}' = "bob"`,
      `tokens = { "${OLD}" = "bob" }\nversion = 1\n`,
      utf16le(`\ufeff[tokens]\n"${OLD}" = "bob"\n`),
    ]
  ) {
    using project = tempProject({ "tokens.toml": content });
    const file = project.path("tokens.toml");
    const callers = () => listTokens(file).map(({ caller }) => caller);
    for (let count = 0; count < 2; count++) addToken(file, 'a "b" é');
    assert.deepEqual(callers(), ["bob", 'a "b" é', 'a "b" é']);
    assert.equal(removeTokens(file, 'a "b" é').length, 2);
    assert.throws(() => removeTokens(file, "nobody"), { code: "not_found" });
    removeTokens(file, listTokens(file)[0].id);
    assert.deepEqual(callers(), []);
  }
});

Deno.test("a new token file is private", () => {
  using project = tempProject();
  addToken(project.path("tokens.toml"), "bob");
  assert.equal(Deno.statSync(project.path("tokens.toml")).mode & 0o777, 0o600);
});

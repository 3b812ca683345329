import assert from "node:assert/strict";
import {
  escapes,
  LOGIN,
  manifest,
  PASSWORD,
  processesIn,
  SCOPE,
  scratchFolders,
  site,
  WAYS,
} from "../backends/browser/site.ts";
import { cli } from "../support/cli.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { testWith } from "../support/needs.ts";
import { eventually, tempProject } from "../support/project.ts";

const webProject = () =>
  tempProject({
    "toolclad.toml": "",
    "tools/web.clad.toml": manifest(),
    "scope/scope.toml": SCOPE,
  });

async function assertNothingLeft({ evidence }) {
  await eventually(() => processesIn(evidence).length === 0, "Chromium to end");
  await eventually(() => scratchFolders(evidence).length === 0, "the profile to be removed");
}

testWith(["chromium"], "an MCP client logs in, and a second server hears nothing", async () => {
  using project = webProject();
  await using other = site({}, "127.0.0.2");
  await using server = site({ ...LOGIN, ...escapes(other.host) });
  {
    await using mcp = await connectStdio(project);
    const call = async (command: string, args = {}) =>
      await mcp.finish(await mcp.call(`web__${command}`, args));
    const ok = async (command: string, args = {}) => {
      const result = await call(command, args);
      assert.ok(!result.isError, result.text);
      return result.data;
    };

    await ok("navigate", { url: `${server.origin}/account` });
    const { snapshot } = (await ok("snapshot")).results;
    const address = (start: string) => new RegExp(`${start}.* (ref=\\d+)`).exec(snapshot)[1];
    await ok("type_text", { selector: address('textbox "User"'), text: "operator" });
    await ok("type_text", { selector: address('textbox "Password"'), text: PASSWORD });
    const { page_state } = await ok("click", { selector: address('button "Sign in"') });
    assert.deepEqual([page_state.title, page_state.is_authenticated], ["Account", true]);
    assert.match((await ok("extract")).results.items[0], /Balance: 42/);
    const image = (await call("screenshot")).content.find(({ type }) => type === "image");
    assert.deepEqual([image.mimeType, atob(image.data).slice(1, 4)], ["image/png", "PNG"]);

    for (const way of WAYS) {
      const result = await call("navigate", { url: `${server.origin}/try/${way}` });
      assert.equal(Boolean(result.isError), way === "redirect", result.text);
      const blocked = result.data.results.blocked[0] ??
        await eventually(async () => (await ok("list_tabs")).results.blocked[0], way);
      assert.equal(blocked.target, other.host);
    }
    assert.match((await call("navigate", { url: other.origin })).text, /allowed_domains/);
  }
  assert.deepEqual(other.paths, []);
  await assertNothingLeft(project);
});

testWith(["chromium"], "toolclad session drives a browser, and run points to it", async () => {
  using project = webProject();
  await using server = site(LOGIN);
  const stdin = [
    ["navigate", { url: `${server.origin}/login` }],
    ["type_text", { selector: "[name=user]", text: "operator" }],
    ["type_text", { selector: "[name=password]", text: PASSWORD }],
    ["submit_form", { selector: "form" }],
    ["extract_html", { selector: "h1" }],
  ].map(([command, args]) => `${command} ${JSON.stringify(args)}\n`).join("");
  const { code, stdout, stderr } = await cli(project, ["session", "web"], { stdin });
  assert.equal(code, 0, stdout + stderr);
  const last = JSON.parse(stdout.trim().split("\n").at(-1));
  assert.deepEqual(last.results.items, ["<h1>Balance: 42</h1>"]);
  await assertNothingLeft(project);

  const once = await cli(project, ["run", "tools/web.clad.toml"]);
  assert.equal(once.code, 1);
  assert.match(once.stderr, /toolclad session/);
});

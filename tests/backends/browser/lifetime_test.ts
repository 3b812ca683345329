import assert from "node:assert/strict";
import { testWith } from "../../support/needs.ts";
import { eventually } from "../../support/project.ts";
import { html, processesIn, scratchFolders, site } from "./site.ts";
import { browserTest, openWeb } from "./support.ts";

async function assertNothingLeft({ project }) {
  await eventually(() => processesIn(project.evidence).length === 0, "Chromium to end");
  assert.deepEqual(scratchFolders(project.evidence), []);
}

browserTest("after a cancel, a hang or a death, the next call works", async (t) => {
  const release = Promise.withResolvers<void>();
  await using server = site({
    "/": "<title>Home</title>",
    "/slow": () => release.promise.then(() => html("")),
  });
  await using web = await openWeb();
  const home = () => web.call("navigate", { url: server.origin });
  /** Makes a call, and does `then` once the server has been asked for `path`. */
  const during = async (path: string, command: string, args, then?: () => void) => {
    server.paths.length = 0;
    const cancel = new AbortController();
    const call = web.call(command, args, { signal: cancel.signal });
    await eventually(() => server.paths.includes(path));
    then ? then() : cancel.abort();
    return await call;
  };
  const first = await home();

  await t.step("a load that is cancelled keeps the browser", async () => {
    const cancelled = await during("/slow", "navigate", { url: `${server.origin}/slow` });
    assert.deepEqual([cancelled.status, cancelled.error], ["error", "the call was cancelled"]);
    assert.equal((await home()).session_id, first.session_id);
  });

  await t.step("a page that does not stop loses it", async () => {
    const expression = `const x = new XMLHttpRequest(); x.open("GET", "/spin", false); x.send();
      while (true);`;
    const { error } = await during("/spin", "execute_js", { expression });
    assert.match(
      error,
      /^the call was cancelled; the page did not stop, so the browser was closed/,
    );
    const next = await home();
    assert.equal(next.results.title, "Home");
    assert.notEqual(next.session_id, first.session_id);
  });

  await t.step("a browser that is killed says so", async () => {
    const [pid] = processesIn(web.project.evidence).filter((pid) =>
      Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ")[1].split(" ")[1] === `${Deno.pid}`
    );
    const kill = () => Deno.kill(pid, "SIGKILL");
    const { error } = await during("/slow", "navigate", { url: `${server.origin}/slow` }, kill);
    assert.match(error, /^the browser ended \(SIGKILL\).*starts a fresh browser$/);
    const { title, restart_reason } = (await home()).results;
    assert.deepEqual([title, restart_reason], ["Home", "the session had ended"]);
  });

  release.resolve();
  await web.toolbox.close();
  await assertNothingLeft(web);
});

browserTest("a deadline is a timeout, and max_interactions ends the browser", async () => {
  await using web = await openWeb({ timeout: 1, browser: "max_interactions = 1" });
  const waited = await web.call("wait_for", { selector: "#never" });
  assert.deepEqual([waited.status, waited.error], ["timeout", "timed out after 1 s"]);
  assert.match(await web.error("list_tabs"), /max_interactions \(1\)/);
  await web.toolbox.close();
  await assertNothingLeft(web);
});

Deno.test("a browser that fails to start is quoted, and leaves nothing", async () => {
  await using web = await openWeb({}, {
    files: { "toolclad.toml": `browser.executable = "./broken"` },
  });
  web.project.write("broken", "#!/bin/sh\necho 'a library is missing' >&2\nexit 7\n", 0o755);
  assert.equal(
    await web.error("list_tabs"),
    "could not start: the browser ended (exit code 7): a library is missing",
  );
  await assertNothingLeft(web);
});

testWith(["chromium", "bwrap"], "a browser runs in the sandbox", async () => {
  await using server = site({ "/": "<h1>Inside</h1>" });
  await using web = await openWeb({}, { options: { sandbox: true } });
  const { confinement, error } = await web.call("navigate", { url: server.origin });
  assert.deepEqual([confinement.sandbox, error], ["bubblewrap", undefined]);
  assert.match((await web.ok("snapshot")).snapshot, /^heading "Inside"/);
  const mounts = (pid: number | string) => Deno.readLinkSync(`/proc/${pid}/ns/mnt`);
  assert.ok(processesIn(web.project.evidence).some((pid) => mounts(pid) !== mounts("self")));
  await web.toolbox.close();
  await assertNothingLeft(web);
});

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { privateServer } from "../../platform/servers.ts";
import { testWith } from "../../support/needs.ts";
import { eventually } from "../../support/project.ts";
import { escapes, SCOPE, site, WAYS } from "./site.ts";
import { browserTest, openWeb } from "./support.ts";

const targets = (results) => results.blocked.map(({ target }) => target);

browserTest("each way reaches a second server in scope, and none does out of scope", async () => {
  await using other = site({}, "127.0.0.2");
  await using server = site(escapes(other.host));
  {
    await using web = await openWeb({ scope: `allowed_domains = ["127.0.0.1", "127.0.0.2"]` });
    for (const way of WAYS) {
      await web.ok("navigate", { url: `${server.origin}/try/${way}` });
      await eventually(() => other.paths.includes(`/${way}`), way);
    }
    // The operator's rules apply to the browser that is already running.
    web.project.write("scope/scope.toml", `${SCOPE}blocked_cidrs = ["127.0.0.2/32"]`);
    await web.toolbox.reload();
    const why = await web.error("navigate", { url: `${server.origin}/try/redirect` });
    assert.match(why, /blocked by '127.0.0.2\/32'/);
  }
  other.paths.length = 0;
  await using web = await openWeb();
  for (const way of WAYS) {
    const { status, results } = await web.call("navigate", { url: `${server.origin}/try/${way}` });
    assert.equal(status, way === "redirect" ? "error" : "success", way);
    const blocked = results.blocked[0] ??
      await eventually(async () => (await web.ok("list_tabs")).blocked[0], way);
    assert.deepEqual(blocked, {
      target: other.host,
      reason: "'127.0.0.2' is not in [browser.scope] allowed_domains",
    });
  }
  assert.equal((await web.ok("list_tabs")).tabs.length, 1);
  assert.deepEqual(other.paths, []);
});

browserTest("no UDP, lookup or traffic of Chromium's own gets out", async () => {
  let datagrams = 0;
  const udp = createSocket("udp4").on("message", () => datagrams++);
  await new Promise<void>((resolve) => udp.bind(0, "127.0.0.1", resolve));
  const at = `127.0.0.1:${udp.address().port}`;
  await using server = site({
    "/": `<link rel="dns-prefetch" href="//prefetch.test"><a href="http://link.test/">link</a>
      <form><input name="email"><input name="address"><input type="password"></form>`,
  });
  // With allow_external, anything that reached the proxy would be looked up.
  await using web = await openWeb({ scope: "allow_external = true" }, {
    names: { "site.test": ["127.0.0.1"], localhost: ["127.0.0.1"] },
  });
  try {
    assert.deepEqual(targets(await web.ok("navigate", { url: server.origin })), []);
    const expression = `(async () => {
      const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:${at}" }] });
      peer.createDataChannel("x");
      const found = [];
      const gathered = new Promise((done) =>
        peer.onicecandidate = ({ candidate }) => candidate ? found.push(candidate.type) : done());
      await peer.setLocalDescription();
      // On a host with no network, gathering never ends.
      await Promise.race([gathered, new Promise((done) => setTimeout(done, 2000))]);
      return [found, await new WebTransport("https://${at}/").ready.catch(() => "failed")];
    })()`;
    assert.deepEqual((await web.ok("execute_js", { expression })).value, [[], "failed"]);
    for (const name of ["site.test", "localhost"]) {
      const results = await web.ok("navigate", { url: `http://${name}:${server.port}/` });
      assert.deepEqual([results.http_status, results.blocked], [200, []]);
    }
    assert.deepEqual([...new Set(web.lookups)], ["site.test", "localhost"]);
    assert.equal(datagrams, 0);
  } finally {
    await new Promise<void>((resolve) => udp.close(resolve));
  }
});

browserTest("downloads, uploads, file: and other programs' links are off", async () => {
  const routes = {
    "/file": () => new Response("data", { headers: { "content-disposition": "attachment" } }),
  };
  await using server = site(routes);
  await using web = await openWeb();
  const file = `file://${web.project.write("private.html", "<title>Private</title>")}`;
  routes["/"] = `<title>Home</title><a id="get" href="/file">get</a><input type="file">
    <a id="mail" href="mailto:a@site.test">mail</a><a id="file" href="${file}">file</a>`;
  await web.ok("navigate", { url: server.origin });
  const click = async (selector: string) => (await web.call("click", { selector })).results;
  assert.deepEqual((await click("#get")).blocked, [
    { target: `${server.origin}/file`, reason: "downloads are off" },
  ]);
  assert.match(await web.error("navigate", { url: `${server.origin}/file` }), /is a download/);
  assert.deepEqual(targets(await click("input")), ["file chooser"]);
  assert.equal((await click("#file")).title, "Home");
  await web.error("execute_js", { expression: `fetch("${file}")` });
  await assert.rejects(web.call("navigate", { url: file }), { code: "invalid_arguments" });
  const mail = await click("#mail");
  assert.deepEqual(targets(mail), ["mailto:a@site.test"]);
  assert.equal(mail.url, "chrome-error://chromewebdata/");
});

Deno.test("a refused call starts nothing", async (t) => {
  await using server = site();
  const url = server.origin;
  const refusals = [
    ["out of scope", { scope: `allowed_domains = ["a.test"]` }, {}, "out_of_scope", /allowed_dom/],
    ["internal", {}, { files: { "scope/scope.toml": "[scope]" } }, "out_of_scope", /internal/],
    ["live", { browser: `connect = "live"` }, {}, "guard_unavailable", /did not start/],
    ["a SOCKS proxy", {}, { env: { ALL_PROXY: `socks5://u:pw@${server.host}` } }, ...[
      "guard_unavailable",
      /^the browser cannot use the proxy in ALL_PROXY: it must be http:\/\/HOST:PORT$/,
    ]],
    ["no such browser", {}, { files: { "toolclad.toml": `browser.executable = "./none"` } }, ...[
      "program_not_found",
      /none does not exist/,
    ]],
    ["no display", { browser: "headless = false" }, {
      env: { DISPLAY: undefined },
      files: { "toolclad.toml": `browser.executable = "/bin/false"` },
    }, ...["guard_unavailable", /DISPLAY is not set/]],
  ];
  for (const [name, settings, options, code, message] of refusals) {
    await t.step(name, async () => {
      await using web = await openWeb(settings, options);
      await assert.rejects(web.call("navigate", { url }), { code, message });
    });
  }
  await using web = await openWeb({ commands: ["navigate"] });
  await assert.rejects(web.call("execute_js", { expression: "1" }), { code: "unknown_tool" });
  assert.deepEqual(server.paths, []);
});

testWith(["chromium", "openssl"], "HTTPS is verified, with TOOLCLAD_CA_FILE if set", async () => {
  await using server = privateServer();
  const settings = { scope: `allowed_domains = ["localhost"]` };
  const names = { localhost: ["127.0.0.1"] };
  {
    await using web = await openWeb(settings, { names, env: { TOOLCLAD_CA_FILE: undefined } });
    assert.match(await web.error("navigate", { url: server.origin }), /CERT_AUTHORITY_INVALID/);
  }
  await using web = await openWeb(settings, { names, env: { TOOLCLAD_CA_FILE: server.caFile } });
  await web.ok("navigate", { url: server.origin });
  assert.match((await web.ok("snapshot")).snapshot, /"private"/);
});

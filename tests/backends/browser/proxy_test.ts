import assert from "node:assert/strict";
import { Journal } from "../../../src/backends/browser/journal.ts";
import { FilteringProxy } from "../../../src/backends/browser/proxy.ts";
import { findUpstream } from "../../../src/backends/browser/upstream.ts";
import { connectTo, listenOnLoopback } from "../../../src/platform/tcp.ts";
import { freePort } from "../../support/mock_server.ts";
import { withEnv } from "../../support/project.ts";

const bytes = (text: string) => new TextEncoder().encode(text);
const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

async function listener(accept: Parameters<typeof listenOnLoopback>[0]) {
  const { port, close } = await listenOnLoopback(accept);
  return { port, [Symbol.asyncDispose]: close };
}

async function openProxy(resolver = () => ["127.0.0.1"], upstream = undefined) {
  const scope = { allow_internal: ["127.0.0.1/32"] };
  const rules = { domains: { allowed_domains: ["site.test"] }, scope, resolver };
  const journal = new Journal();
  const proxy = new FilteringProxy(rules, upstream, journal);
  const own = await proxy.listen();
  /** The tunnel, if it is granted. */
  const tunnel = async (port: number) => {
    const client = await connectTo("127.0.0.1", own, new AbortController().signal);
    client.write(Uint8Array.of(5, 1, 0, 5, 1, 0, 3, 9, ...bytes("site.test"), port >> 8, port));
    if ((await client.read(12))[3] === 0) return client;
    client.destroy();
  };
  return { proxy, rules, journal, tunnel, [Symbol.asyncDispose]: () => proxy.close() };
}

Deno.test("each tunnel is checked afresh and goes to the address that was checked", async () => {
  const large = "x".repeat(3_000_000);
  await using server = await listener((peer) => (peer.write(bytes(large)), peer.finish()));
  const answers = [["127.0.0.1"], ["127.0.0.2"]];
  await using open = await openProxy(() => answers.shift());
  const client = await open.tunnel(server.port);
  assert.equal(text(await client.read(large.length)), large);
  client.destroy();
  assert.equal(await open.tunnel(server.port), undefined);
  assert.match(open.journal.take().blocked[0].reason, /resolves to '127.0.0.2'/);
});

Deno.test("new rules cut a tunnel that they forbid", async () => {
  await using server = await listener(() => {});
  await using open = await openProxy();
  const client = await open.tunnel(server.port);
  await open.proxy.setRules({ ...open.rules, scope: undefined });
  await assert.rejects(client.read(1), /closed/);
});

Deno.test("a refused connection is explained, and is not listed as blocked", async () => {
  await using open = await openProxy();
  const port = freePort();
  assert.equal(await open.tunnel(port), undefined);
  assert.equal(open.proxy.whyFailed(`http://site.test:${port}/x`), "ECONNREFUSED");
  assert.deepEqual(open.journal.take(), { blocked: [] });
});

Deno.test("an upstream proxy gets the checked address, unless NO_PROXY exempts the host", async () => {
  const heads: string[] = [];
  const replies = ["200 OK\r\n\r\nproxy", "403 Forbidden\r\n\r\n"];
  await using server = await listener((peer) => peer.write(bytes("plain")));
  await using upstream = await listener(async (peer) => {
    let head = "";
    while (!head.endsWith("\r\n\r\n")) head += text(await peer.read(1));
    heads.push(head);
    peer.write(bytes(`HTTP/1.1 ${replies.shift()}`));
  });
  const through = async (no_proxy: string) => {
    using _ = withEnv({ https_proxy: `http://me:p%40ss@127.0.0.1:${upstream.port}`, no_proxy });
    await using open = await openProxy(undefined, findUpstream());
    const client = await open.tunnel(server.port);
    if (!client) return open.proxy.whyFailed(`http://site.test:${server.port}`);
    return await client.read(5).then(text).finally(() => client.destroy());
  };
  assert.equal(await through("te.test"), "proxy");
  assert.deepEqual(heads[0].trim().split("\r\n"), [
    `CONNECT 127.0.0.1:${server.port} HTTP/1.1`,
    `Host: 127.0.0.1:${server.port}`,
    `Proxy-Authorization: Basic ${btoa("me:p@ss")}`,
  ]);
  assert.match(await through("other.test"), /upstream proxy refused CONNECT .*403 Forbidden/);
  assert.equal(await through("other.test, .test"), "plain");
});

import assert from "node:assert/strict";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { proxyFor } from "../../src/platform/proxy.ts";
import { VERSION } from "../../src/version.ts";
import { freePort, mockServer } from "../support/mock_server.ts";
import { findProgram } from "../support/needs.ts";
import { testAdapters } from "./adapters.ts";
import { privateServer, proxyServer, rawServer } from "./servers.ts";

const OPENSSL = findProgram("openssl") ? [] : ["openssl"];

/** The body of each response, or the code and message of its error. */
async function outcomes({ json }, urls: string[], env = {}) {
  const results = await json(["fetch", ...urls.map((url) => JSON.stringify({ url }))], env);
  return results.map(({ body, code, message }) => body ?? `${code} ${message}`);
}

testAdapters("a request has the same headers, and no redirect is followed", async ({ json }) => {
  await using server = mockServer(() =>
    new Response("moved", { status: 302, headers: { location: "/b" } })
  );
  const request = {
    url: `${server.origin}/a?b=%20`,
    method: "POST",
    body: "é",
    headers: { Accept: "a/b" },
  };
  const results = await json(["fetch", JSON.stringify(request)]);
  assert.deepEqual(results, [{ status: 302, location: "/b", body: "moved" }]);
  const [{ method, url, headers, body }, ...more] = server.requests;
  assert.deepEqual([method, url, body, more], ["POST", "/a?b=%20", "é", []]);
  headers.delete("connection");
  assert.deepEqual(Object.fromEntries(headers), {
    "accept": "a/b",
    "accept-encoding": "gzip,br",
    "accept-language": "*",
    "content-length": "2",
    "host": `127.0.0.1:${server.port}`,
    "user-agent": `toolclad/${VERSION}`,
  });
});

testAdapters("compressed bodies are decoded", async (adapter) => {
  const bodies = { gzip: gzipSync("one"), br: brotliCompressSync("two") };
  await using server = mockServer(({ url }) => {
    const encoding = url.split("/").at(-1)!;
    return new Response(bodies[encoding], { headers: { "content-encoding": encoding } });
  });
  const urls = Object.keys(bodies).map((name) => `${server.origin}/${name}`);
  assert.deepEqual(await outcomes(adapter, urls), ["one", "two"]);
});

testAdapters("a compressed body may be empty, but not damaged or dropped", async (adapter) => {
  for (const [encoding, compress] of [["gzip", gzipSync], ["br", brotliCompressSync]]) {
    const head =
      `HTTP/1.1 200 OK\r\ncontent-encoding: ${encoding}\r\ntransfer-encoding: chunked\r\n\r\n`;
    const headers = { "content-encoding": encoding };
    await using empty = await rawServer(`${head}0\r\n\r\n`);
    await using dropped = await rawServer(head);
    await using cut = mockServer(() =>
      new Response(compress("some text").slice(0, -1), { headers })
    );
    await using plain = mockServer(() => new Response("not compressed", { headers }));
    assert.deepEqual(await outcomes(adapter, [empty, dropped, cut, plain].map((s) => s.origin)), [
      "",
      `ECONNRESET connection closed early: ${dropped.host}`,
      `EDECODE the compressed body is damaged: 127.0.0.1:${cut.port}`,
      `EDECODE the compressed body is damaged: 127.0.0.1:${plain.port}`,
    ]);
  }
});

testAdapters("large response headers are read", async (adapter) => {
  await using server = await rawServer(`HTTP/1.1 200 OK\r\nx-a: ${"a".repeat(30_000)}\r\n\r\nok`);
  assert.deepEqual(await outcomes(adapter, [server.origin]), ["ok"]);
});

testAdapters("odd statuses pass, and an abort stops a body", async ({ json }) => {
  await using odd = await rawServer("HTTP/1.1 999 Odd\r\ncontent-length: 1\r\n\r\nx");
  await using empty = await rawServer("HTTP/1.1 204 No Content\r\n\r\n");
  await using endless = mockServer(() =>
    new Response(new ReadableStream({ start: (stream) => stream.enqueue(new Uint8Array(1)) }))
  );
  const requests = [{ url: odd.origin }, { url: empty.origin }, {
    url: endless.origin,
    abortAfterHeaders: true,
  }];
  assert.deepEqual(await json(["fetch", ...requests.map((request) => JSON.stringify(request))]), [
    { status: 999, location: null, body: "x" },
    { status: 204, location: null, body: "" },
    { name: "RangeError", message: "enough" },
  ]);
});

testAdapters("a failed request names its cause and host, never the path", async (adapter) => {
  await using silent = await rawServer("");
  await using short = await rawServer("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nx");
  await using garbage = await rawServer("not HTTP at all\r\n\r\n");
  const closed = `127.0.0.1:${freePort()}`;
  const urls = [`http://${closed}/?key=secret`, silent.origin, short.origin, garbage.origin];
  assert.deepEqual(
    await outcomes(adapter, [
      ...urls,
      `https://${garbage.host}`,
      "file:///dev/null",
      "http://127.0.0.1:6000",
    ]),
    [
      `ECONNREFUSED connection refused: ${closed}`,
      `ECONNRESET connection closed early: ${silent.host}`,
      `ECONNRESET connection closed early: ${short.host}`,
      `EPROTO not a valid HTTP response: ${garbage.host}`,
      `ETLS TLS handshake failed: ${garbage.host}`,
      "EINVAL invalid argument: file: URL",
      "EBADPORT the Fetch standard bars this port: 127.0.0.1:6000",
    ],
  );
});

testAdapters("HTTP_PROXY and NO_PROXY choose the route", async (adapter) => {
  await using proxy = await proxyServer();
  await using server = mockServer(() => new Response("direct"));
  const urls = [`${server.origin}/a`, `http://localhost:${server.port}/b`];
  const HTTP_PROXY = `http://user:p%40ss@${proxy.host}`;
  const [proxied, direct] = ["from the proxy", "direct"];
  assert.deepEqual(await outcomes(adapter, urls, { HTTP_PROXY, NO_PROXY: "localhost" }), [
    proxied,
    direct,
  ]);
  assert.deepEqual(proxy.requests, [`GET ${urls[0]} Basic ${btoa("user:p@ss")}`]);
  const cases = [
    [{ http_proxy: proxy.host, no_proxy: "a.test, 127.0.0.0/8" }, [direct, proxied]],
    [{ HTTP_PROXY, NO_PROXY: "*" }, [direct, direct]],
    [{ HTTP_PROXY, NO_PROXY: "", no_proxy: ".LOCALHOST" }, [proxied, direct]],
    [{ HTTPS_PROXY: HTTP_PROXY }, [direct, direct]],
    [{ ALL_PROXY: HTTP_PROXY }, [proxied, proxied]],
  ];
  for (const [env, expected] of cases) {
    assert.deepEqual(await outcomes(adapter, urls, env), expected, JSON.stringify(env));
  }
});

testAdapters("a proxy's URL may have a path, half a login or a bare %", async (adapter) => {
  await using proxy = await proxyServer();
  await using server = mockServer(() => new Response("direct"));
  for (const [login, sent] of [["user", "user:"], [":pass", ":pass"], ["u:5%z", "u:5%z"]]) {
    const env = { HTTP_PROXY: `http://${login}@${proxy.host}/path` };
    assert.deepEqual(await outcomes(adapter, [server.origin], env), ["from the proxy"]);
    assert.equal(proxy.requests.at(-1), `GET ${server.origin}/ Basic ${btoa(sent)}`);
  }
});

testAdapters("a private CA is trusted only when named", async (adapter) => {
  await using server = privateServer();
  const [byName, byAddress] = [`localhost:${server.port}`, `127.0.0.1:${server.port}`];
  assert.deepEqual(await outcomes(adapter, [server.origin]), [
    `ECERT certificate not trusted (name a private CA in TOOLCLAD_CA_FILE): ${byName}`,
  ]);
  const urls = [server.origin, `https://${byAddress}`];
  assert.deepEqual(await outcomes(adapter, urls, { TOOLCLAD_CA_FILE: server.caFile }), [
    "private",
    `ECERTNAME certificate is for another name: ${byAddress}`,
  ]);
  assert.deepEqual(await outcomes(adapter, [server.origin], { TOOLCLAD_CA_FILE: "/dev/null" }), [
    "invalid_config TOOLCLAD_CA_FILE: no PEM certificate in /dev/null",
  ]);
}, OPENSSL);

testAdapters("HTTPS_PROXY is a tunnel, and a refusal is not bypassed", async (adapter) => {
  await using server = privateServer();
  await using proxy = await proxyServer(server.port);
  await using refusing = await proxyServer();
  const through = (HTTPS_PROXY: string) =>
    outcomes(adapter, [server.origin], { HTTPS_PROXY, TOOLCLAD_CA_FILE: server.caFile });
  assert.deepEqual(await through(`http://user:pass@${proxy.host}`), ["private"]);
  assert.deepEqual(proxy.requests, [`CONNECT localhost:${server.port} Basic ${btoa("user:pass")}`]);
  assert.deepEqual(await through(refusing.origin), [
    `EPROXY the proxy refused the connection: localhost:${server.port} through the proxy ${refusing.host}`,
  ]);
  assert.deepEqual(await through(`socks5://${proxy.host}`), [
    "invalid_config HTTPS_PROXY must be an http:// or https:// URL",
  ]);
}, OPENSSL);

Deno.test("NO_PROXY matches whole labels, addresses and ranges", () => {
  const bypasses = (NO_PROXY: string, host: string) =>
    !proxyFor(new URL(`http://${host}`), (name) => ({ NO_PROXY, HTTP_PROXY: "proxy.test" })[name]);
  assert.ok(bypasses("example.com", "a.example.com:8080"));
  assert.ok(bypasses(".example.com", "example.com"));
  assert.ok(bypasses("10.1.0.0/16", "10.1.2.3"));
  assert.ok(bypasses("2001:db8::/32", "[2001:db8:1::5]"));
  assert.ok(bypasses("0:0::1", "[::1]"));
  assert.ok(bypasses("*.corp,[::1]", "wiki.corp"));
  assert.ok(bypasses("*.corp,[::1]", "[::1]:8080"));
  assert.ok(bypasses("[2001:db8::]/32", "[2001:db8::1]"));
  assert.ok(bypasses("a.test:80,[::1]:81", "a.test"));
  assert.ok(bypasses("a.test:80,[::1]:81", "[::1]:81"));
  assert.ok(!bypasses("a.test:80,[::1]:81", "[::1]"));
  assert.ok(!bypasses("*.corp", "notcorp"));
  assert.ok(!bypasses("example.com", "badexample.com"));
  assert.ok(!bypasses("10.1.0.0/16,2.3,::/0", "10.2.2.3"));
  assert.ok(!bypasses("a.test,,", "example.com."));
});

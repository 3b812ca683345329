import assert from "node:assert/strict";
import { freePort, mockServer } from "../../support/mock_server.ts";
import { eventually } from "../../support/project.ts";
import { openProxy, SECRET } from "./proxy.ts";
import { respond } from "./scripted_server.ts";

function remoteServer(streaming: boolean) {
  const state = { session: "one", streamsClosed: 0 };
  const mock = mockServer(async (request) => {
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const message = await request.json();
    const act = message.params?.arguments?.act;
    if (
      message.method !== "initialize" && request.headers.get("mcp-session-id") !== state.session
    ) {
      return new Response(null, { status: 404 });
    }
    if (act === "move") return new Response(null, { status: 307, headers: { location: "/moved" } });
    if (message.id === undefined) return new Response(null, { status: 202 });
    let json = "";
    respond(message, (text) => json = text);
    const type = streaming ? "text/event-stream" : "application/json";
    const body = !streaming ? json : new ReadableStream({
      start(stream) {
        if (json) stream.enqueue(new TextEncoder().encode(`data: ${json}\r\n\r\n`));
        if (act !== "hang") stream.close();
      },
      cancel: () => void state.streamsClosed++,
    });
    return new Response(body, {
      headers: { "content-type": type, "mcp-session-id": state.session },
    });
  });
  const server =
    `url = "${mock.origin}/mcp"\nheaders = { Authorization = "Bearer {_secret:token}" }`;
  const count = (text: string) => mock.requests.filter(({ body }) => body.includes(text)).length;
  return { ...mock, state, server, count };
}

for (const streaming of [true, false]) {
  Deno.test(`a remote server is called over one connection (streaming: ${streaming})`, async () => {
    await using remote = remoteServer(streaming);
    await using proxy = await openProxy({ server: remote.server });
    assert.deepEqual((await proxy.call("echo")).results, { act: "echo" });
    assert.deepEqual((await proxy.call("big")).results, { n: "9007199254740993" });
    await proxy.toolbox.close();
    assert.equal(remote.count('"initialize"'), 1);
    assert.equal(remote.requests.at(-1).method, "DELETE");
    for (const { headers } of remote.requests) {
      assert.equal(headers.get("authorization"), `Bearer ${SECRET}`);
    }
  });
}

Deno.test("a redirect is not followed, even within the origin", async () => {
  await using remote = remoteServer(false);
  await using proxy = await openProxy({ server: remote.server });
  assert.match((await proxy.call("move")).error, /HTTP 307, and redirects are not followed/);
  assert.deepEqual([...new Set(remote.requests.map(({ url }) => url))], ["/mcp"]);
});

Deno.test("a broken stream fails its call; a forgotten session is replaced", async () => {
  await using remote = remoteServer(true);
  await using proxy = await openProxy({ server: remote.server });
  assert.match((await proxy.call("drop")).error, /ended without an answer/);
  remote.state.session = "two";
  assert.equal((await proxy.call("echo")).status, "success");
  assert.deepEqual([remote.count('"drop"'), remote.count('"initialize"')], [1, 2]);
});

Deno.test("cancelling tells the server and frees the stream", async () => {
  await using remote = remoteServer(true);
  await using proxy = await openProxy({ server: remote.server });
  const stop = new AbortController();
  const { error } = await proxy.call("hang", {
    signal: stop.signal,
    onProgress: () => stop.abort(),
  });
  assert.equal(error, "the call was cancelled");
  await eventually(() => remote.count("notifications/cancelled") && remote.state.streamsClosed);
});

Deno.test("a failed connection is an error envelope with the cause", async () => {
  await using proxy = await openProxy({ server: `url = "http://127.0.0.1:${freePort()}/mcp"` });
  const { status, error } = await proxy.call("echo");
  assert.equal(status, "error");
  assert.match(error, /refused/i);
});

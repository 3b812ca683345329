/** The deadlines are short here. `deno task stress` waits out the real ones on each build. */
import assert from "node:assert/strict";
import { openMany, openRaw } from "../../scripts/stress/sockets.ts";
import { deferred } from "../../src/core/async.ts";
import { listenHttp } from "../../src/platform/http_server.ts";
import { BodyReader } from "../../src/server/transport/http_body.ts";
import { eventually } from "../support/project.ts";

const LONG = { most: 100, headersMs: 600_000, idleMs: 600_000 };
const get = (path: string) => `GET ${path} HTTP/1.1\r\nhost: localhost\r\n\r\n`;

/** `/held` is answered once `release` is called, and `/endless` for as long as it is read. */
async function listening(limits = {}, events = {}) {
  const released = deferred();
  const seen = { kept: 0, ended: 0, cancelled: 0 };
  const listener = await listenHttp({ hostname: "127.0.0.1", port: 0 }, {
    limits: { ...LONG, ...limits },
    onFull() {},
    ...events,
    async handler({ url }, { keep }) {
      seen.kept++;
      keep().then(() => seen.ended++);
      if (url.endsWith("/held")) await released.promise;
      if (!url.endsWith("/endless")) return new Response("done");
      return new Response(
        new ReadableStream({
          pull: (controller) => controller.enqueue(new Uint8Array(65536)),
          cancel: () => void seen.cancelled++,
        }),
      );
    },
  });
  return {
    ...listener,
    seen,
    url: `http://127.0.0.1:${listener.port}`,
    release: released.resolve,
    [Symbol.asyncDispose]: () => (released.resolve(), listener.close()),
  };
}

Deno.test("an idle connection is closed, and one that waits for its answer is not", async () => {
  await using server = await listening({ idleMs: 50 });
  const held = await openRaw(server.url, get("/held"));
  await eventually(() => server.seen.kept === 1);
  const idle = await openRaw(server.url, get("/"));
  await eventually(() => idle.closed);
  assert.equal(held.closed, false);
  server.release();
  await eventually(() => held.closed);
  assert.match(held.received, /done/);
});

Deno.test("a request keeps its headers when its connection has gone", async () => {
  const host = deferred();
  const listener = await listenHttp({ hostname: "127.0.0.1", port: 0 }, {
    limits: LONG,
    onFull() {},
    async handler(request, { hangUp }) {
      hangUp();
      await eventually(() => client?.closed);
      host.resolve(Promise.resolve().then(() => request.headers.get("host")));
      return new Response();
    },
  });
  await using _ = { [Symbol.asyncDispose]: listener.close };
  let client = undefined;
  client = await openRaw(`http://127.0.0.1:${listener.port}`, get("/"));
  assert.equal(await host.promise, "localhost");
});

Deno.test("a client that stops reading is hung up on, and its response is cancelled", async () => {
  await using server = await listening({ idleMs: 200 });
  using connection = await Deno.connect({ hostname: "127.0.0.1", port: server.port });
  await connection.write(new TextEncoder().encode(get("/endless")));
  await eventually(() => server.seen.cancelled === 1 && server.seen.ended === 1);
});

Deno.test("at the bound, strangers push out the oldest stranger and no known caller", async () => {
  await using server = await listening({ most: 5 });
  const known = [await openRaw(server.url, get("/held")), await openRaw(server.url, get("/"))];
  await eventually(() => server.seen.kept === 2 && server.seen.ended === 1);
  const strangers = await openMany(server.url, 6);
  await eventually(() => strangers.slice(0, 3).every(({ closed }) => closed));
  assert.ok([...known, ...strangers.slice(3)].every(({ closed }) => !closed));
  server.release();
  await server.close();
  await eventually(() => [...known, ...strangers].every(({ closed }) => closed));
  assert.match(known[0].received, /done/);
});

Deno.test("a listener that is lost says so", async () => {
  const { listen } = Deno;
  const lost = deferred<string>();
  let socket;
  Deno.listen = (address) => socket = listen(address);
  await using _ = await listening({}, { onLost: lost.resolve }).finally(() => Deno.listen = listen);
  socket.close();
  assert.match(await lost.promise, /closed/i);
});

Deno.test("a body has a deadline and a share of memory, and gives its share back", async () => {
  const MIB = 2 ** 20;
  const bodies = new BodyReader(32 * MIB, 100);
  const post = (body) => new Request("http://localhost", { method: "POST", body });
  const unfinished = (caller: string) => {
    const body = new ReadableStream({
      start: (stream) => stream.enqueue(new Uint8Array(10 * MIB)),
    });
    return bodies.read(post(body), caller).then(({ refusal }) => refusal[0]);
  };
  for (let round = 0; round < 2; round++) {
    const statuses = await Promise.all([..."aaaaaaaaaaab"].map(unfinished));
    assert.deepEqual(statuses, [...Array(10).fill(408), 429, 408]);
  }
  assert.deepEqual(await bodies.read(post("[1]"), "a"), { json: [1] });
});

/** What examples/nginx.conf promises, against stand-ins that show what reaches them. */
import assert from "node:assert/strict";
import { freePort, mockServer } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { startNginx } from "../support/nginx.ts";
import { tempProject } from "../support/project.ts";

const post = (url: string) => fetch(url, { method: "POST", body: "a call" });

testWith(
  ["nginx"],
  "nginx takes the replicas in turn, and passes over one that is down",
  async () => {
    using project = tempProject();
    await using first = mockServer();
    await using second = mockServer();
    const down = `http://127.0.0.1:${freePort()}`;
    await using nginx = await startNginx(project.dir, [down, first.origin, second.origin]);
    for (let n = 0; n < 6; n++) assert.equal(await (await post(nginx.url)).text(), "ok");
    assert.equal(first.requests.length + second.requests.length, 6);
    assert.ok(first.requests.length >= 2 && second.requests.length >= 2);
    assert.equal(first.requests[0].headers.get("host"), new URL(nginx.origin).host);
  },
);

testWith(["nginx"], "nginx never sends a POST again once a replica has had it", async () => {
  using project = tempProject();
  using dying = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  await using other = mockServer();
  const urls = [`http://127.0.0.1:${dying.addr.port}`, other.origin];
  await using nginx = await startNginx(project.dir, urls);
  const reply = post(nginx.url);
  const connection = await dying.accept();
  await connection.read(new Uint8Array(4096));
  connection.close();
  assert.match(await (await reply).text(), /502 Bad Gateway/);
  assert.deepEqual(other.requests, []);
});

testWith(["nginx"], "nginx passes on each event of a stream at once", async () => {
  using project = tempProject();
  const { readable, writable } = new TextEncoderStream();
  const events = writable.getWriter();
  await using replica = mockServer(() => new Response(readable));
  await using nginx = await startNginx(project.dir, [replica.origin]);
  events.write("data: 1\n\n");
  const reader = (await post(nginx.url)).body!.getReader();
  assert.equal(new TextDecoder().decode((await reader.read()).value), "data: 1\n\n");
  await events.close();
  assert.ok((await reader.read()).done);
});

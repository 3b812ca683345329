import assert from "node:assert/strict";
import { createMcpHandler, openToolbox } from "../../mod.ts";
import { manifest, WORD } from "../e2e/serve_fixture.ts";
import { CLIENTS, connectHttp } from "../support/mcp_client.ts";
import { eventually, libraryProject } from "../support/project.ts";

const callback = (name: string) =>
  `[tool]\nname = "${name}"\ndescription = "A callback"\ndispatch = "callback"\n${WORD}`;

Deno.test("a handler serves callback tools to the callers that its host names", async () => {
  using project = libraryProject({
    "tools/greet.clad.toml": callback("greet"),
    "tools/unhandled.clad.toml": callback("unhandled"),
    "policies/team.cedar": 'permit (principal in Group::"staff", action, resource);',
  });
  const toolbox = await openToolbox(project.path("tools"), {
    handlers: { greet: ({ word }, { principal }) => ({ said: `${word}, ${principal}` }) },
  });
  const answers = {
    ann: { name: "ann", groups: ["staff"] },
    guest: "guest",
    empty: "",
    yes: true,
    error: new Error("no"),
  };
  const events = [];
  const handler = createMcpHandler(toolbox, {
    authenticate({ headers }) {
      const word = headers.get("authorization")?.slice("Bearer ".length);
      if (word === "crash") throw new Error("the database is down");
      return word === "teapot" ? new Response(null, { status: 418 }) : answers[word];
    },
    log: ({ event }) => events.push(event),
  });
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, handler);
  await using _ = { [Symbol.asyncDispose]: () => handler.close().then(() => toolbox.close()) };
  const url = `http://127.0.0.1:${server.addr.port}/any/path`;
  for (const client of CLIENTS) {
    await using ann = await connectHttp(url, { token: "ann", client });
    assert.deepEqual(
      (await ann.tools()).map(({ name }) => name).filter((name) => !/^toolclad_/.test(name)),
      ["greet"],
    );
    assert.deepEqual((await ann.call("greet", { word: "hello" })).data.results, {
      said: "hello, ann",
    });
  }
  await using guest = await connectHttp(url, { token: "guest", client: "2025" });
  assert.match((await guest.call("greet", { word: "hello" })).text, /policy_denied/);

  const statusOf = async (word, headers = {}) =>
    (await handler(
      new Request(url, { method: "PUT", headers: { authorization: `Bearer ${word}`, ...headers } }),
    )).status;
  const words = ["nobody", "empty", "yes", "error", "teapot", "crash", "ann"];
  assert.deepEqual(await Promise.all(words.map((word) => statusOf(word))), [
    401,
    401,
    401,
    401,
    418,
    500,
    405,
  ]);
  assert.equal(await statusOf("ann", { origin: "https://other.example.com" }), 403);
  assert.ok(events.includes("call") && events.includes("internal_error"));

  project.write("tools/echo.clad.toml", manifest("echo", ["echo", "hi"]));
  project.write("policies/team.cedar", "permit (principal, action, resource);");
  await handler.reload();
  await eventually(() => guest.listChanges() > 0);
  assert.equal((await guest.call("echo")).data.results.raw_output, "hi\n");

  const authenticate = () => "x";
  const searching = createMcpHandler(toolbox, { authenticate, discover: "search" });
  await using other = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, searching);
  await using __ = { [Symbol.asyncDispose]: searching.close };
  await using seeker = await connectHttp(`http://127.0.0.1:${other.addr.port}/`);
  assert.match(
    (await seeker.call("nothing_like_it")).text,
    /search for it with toolclad_find_tools/,
  );

  for (
    const options of [undefined, {}, { authenticate, maxQueue: -1 }, { authenticate, onlyy: [] }, {
      authenticate,
      only: "a",
    }]
  ) {
    assert.throws(() => createMcpHandler(toolbox, options), { code: "usage" });
  }
});

import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { APPROVE, CLIENTS, connectHttp, startHttp } from "../support/mcp_client.ts";
import { testWith } from "../support/needs.ts";
import { startNginx } from "../support/nginx.ts";
import { eventually } from "../support/project.ts";
import { modernCall, postCall, serveProject } from "./serve_fixture.ts";

/** Enough that the chance of all hashing to one replica is nil. */
const TOKENS = Array.from({ length: 32 }, (_, n) => `token-of-caller-number-${n}`);

testWith(
  ["nginx"],
  "two replicas without shared state, behind a sticky nginx, serve calls, prompts, jobs and handles",
  async () => {
    const entries = TOKENS.map((token, n) => `"${token}" = "caller${n}"\n`);
    using project = serveProject({ "tokens.toml": `[tokens]\n${entries.join("")}` });
    const flags = ["--token-file", "tokens.toml", "--job-after", "0.2"];
    await using first = await startHttp(project, flags);
    await using second = await startHttp(project, flags);
    await using nginx = await startNginx(project.dir, [first.url, second.url], { sticky: true });

    const echoAll = () =>
      Promise.all(
        TOKENS.map((token) => postCall(nginx.url, token, modernCall("echo", { word: "a" }))),
      );
    await echoAll();
    await eventually(() =>
      first.logs("call").length + second.logs("call").length === TOKENS.length
    );
    assert.ok(first.logs("call").length > 0 && second.logs("call").length > 0);

    for (const [n, client] of CLIENTS.entries()) {
      await using mcp = await connectHttp(nginx.url, {
        client,
        token: TOKENS[n],
        onElicit: APPROVE,
      });
      const call = (name, args) => mcp.call(name, args).then(mcp.finish);
      assert.equal((await call("mark", { word: client })).data.status, "success");
      const { result_handle } = (await call("count", { to: 50_000 })).data;
      assert.equal(
        (await call("toolclad_read_result", { result_handle, length: 2 })).data.text,
        "1\n",
      );
      const job = await mcp.call("hold", { word: client });
      project.release(client);
      assert.equal((await mcp.finish(job)).data.status, "success");
    }

    await first.stop();
    assert.ok((await echoAll()).every(({ isError }) => !isError));
    await second.stop();
    assert.equal((await cli(project, ["evidence", "verify"])).code, 0);
  },
);

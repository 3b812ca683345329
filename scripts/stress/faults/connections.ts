/** Clients that connect, and then do not get on with it. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { BEARERS, type Fault, until } from "../scene.ts";
import { FEW_DESCRIPTORS, openMany, openRaw, postHead } from "../sockets.ts";

const HEALTH = "GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n";

export const silentConnections: Fault = {
  needs: ["prlimit"],
  async play(scene) {
    const { url, logged } = await scene.start(FEW_DESCRIPTORS);
    const silent = [...await openMany(url, 1100), await openRaw(url, "POST /mcp HTTP/1.1\r\nhos")];
    await scene.expectService();
    await until("the server to close them all", () => silent.every(({ closed }) => closed));
    assert.ok(logged.has("connections_full"));
    return "a caller was served among 1,100 silent connections, and the server closed them all";
  },
};

export const failedAccept: Fault = {
  needs: ["prlimit"],
  async play(scene) {
    const { url, pid, logged } = await scene.start(FEW_DESCRIPTORS);
    await scene.expectService();
    const limit = (soft: number): unknown =>
      execFileSync("prlimit", [`--pid=${pid}`, `--nofile=${soft}:`]);
    limit(readdirSync(`/proc/${pid}/fd`).length);
    const waiting = await openMany(url, 40);
    // Node does not tell of the failure: it frees a spare descriptor, and hangs up on the client.
    const onNode = logged.get("ready")!.runtime!.startsWith("node");
    await until(
      "an accept to fail",
      () => onNode ? waiting.some(({ closed }) => closed) : logged.has("accept_failed"),
    );
    limit(1024);
    for (const connection of waiting) connection.close();
    return "the server listened on after it had run out of descriptors";
  },
};

export const stalledClients: Fault = {
  async play(scene) {
    const { url } = await scene.start();
    const [body, idle, second] = await Promise.all(
      [`${postHead(BEARERS.busy)}{`, HEALTH, `${HEALTH}GET /heal`].map((text) =>
        openRaw(url, text)
      ),
    );
    await until("the server to close them", () => body!.closed && idle!.closed && second!.closed);
    assert.match(body!.received, /^HTTP\/1.1 408 /);
    assert.match(idle!.received, /^HTTP\/1.1 200 /);
    return "an unfinished body, an unfinished header and an idle connection were each closed";
  },
};

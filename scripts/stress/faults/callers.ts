/** One caller who takes all that it can, and another who wants one call. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { BEARERS, ended, type Fault, until } from "../scene.ts";
import { FEW_DESCRIPTORS, openMany, postHead } from "../sockets.ts";
import { script } from "../tools.ts";

const [SLOTS, QUEUE, CALLS] = [32, 256, 300];

export const busyCaller: Fault = {
  needs: ["prlimit"],
  // Each runs until it is sent a signal, so that the order of events does not rest on timing.
  tools: { hold: script("hold", 'echo > "$1/$$"; exec sleep 600') },
  async play(scene) {
    await scene.start(FEW_DESCRIPTORS);
    const [busy, other] = [await scene.connect("busy"), await scene.connect("other")];
    const dir = join(scene.project.dir, "running");
    Deno.mkdirSync(dir);
    let refused = 0;
    for (let count = 0; count < CALLS; count++) {
      busy.call("hold", dir).then(({ text }) => refused += Number(/^Refused \(busy\)/.test(text)))
        .catch(() => {});
    }
    const surplus = CALLS - SLOTS - QUEUE;
    await until("a full queue", () => refused === surplus && readdirSync(dir).length === SLOTS);
    const echo = ended(other, "echo", "mine", "success");
    await Promise.race([echo, until("the flood to give up a place", () => refused > surplus)]);
    Deno.kill(Number(readdirSync(dir)[0]), "SIGTERM");
    await echo;
    assert.equal(refused, surplus + 1);
    // The queue goes with the server, since hanging up cancels nothing in this revision.
    assert.equal(await scene.close(), undefined);
    await scene.start();
    return `with ${SLOTS} calls running and ${QUEUE} queued, another caller got the next free slot`;
  },
};

export const requestFlood: Fault = {
  needs: ["prlimit"],
  async play(scene) {
    const { url } = await scene.start(FEW_DESCRIPTORS);
    const flood = await openMany(url, 1100, postHead(BEARERS.busy));
    await until("a refusal", () => flood.some(({ received }) => /^HTTP\/1.1 429 /.test(received)));
    await scene.expectService();
    for (const connection of flood) connection.close();
    await until("its share to come back", () => scene.connect("busy").catch(() => false));
    return "a caller with 1,100 requests open was refused, and another was served";
  },
};

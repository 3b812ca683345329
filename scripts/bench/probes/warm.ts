import assert from "node:assert/strict";
import { execa } from "execa";
import { medians, timed } from "../rounds.ts";
import { bareEcho, echoCall, probe } from "./support.ts";

probe((library) =>
  medians({ rounds: 600, warmUp: 200 }, {
    toolclad: timed(echoCall(library)),
    bare: timed(bareEcho),
    execa: timed(async () => assert.equal((await execa("/bin/echo", ["hello"])).stdout, "hello")),
  })
);

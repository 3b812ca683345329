import type { CallEntry } from "../../src/evidence/entries.ts";

const HASH = `sha256:${"5a".repeat(32)}`;

/** The records of calls that stored no output: an intent, its result, and so on. */
export function* callEntries(count: number): Generator<CallEntry> {
  for (let index = 0; index < count; index++) {
    const call = {
      scan_id: `1700000000-${(index >> 1).toString(16).padStart(8, "0")}`,
      tool: "echo",
    };
    yield index % 2 === 1
      ? {
        kind: "result",
        ...call,
        status: "success",
        exit_code: 0,
        duration_ms: 2,
        output_hash: HASH,
      }
      : {
        kind: "intent",
        ...call,
        principal: "local",
        manifest_hash: HASH,
        args: { message: "hello" },
        command: "echo hello",
        decision: "allow",
        confinement: { sandbox: "none" },
      };
  }
}

/** `[tool.programs]` on a host. */
import { untilAborted } from "../core/async.ts";
import { platform } from "../platform/mod.ts";
import { judgeAnswer, VERSION_BYTES, VERSION_DEADLINE_MS, versionArgs } from "../process/floor.ts";
import type { Job } from "./job.ts";
import { type RemoteResult, runJob } from "./run.ts";
import type { Connection } from "./ssh/connection.ts";
import { hostUnavailable } from "./ssh/failures.ts";

/** Nothing says when a program there is replaced, so a good answer is trusted only this long. */
const TRUSTED_MS = 60_000;

type Needs = Pick<Job["launch"], "floors" | "extraPath">;

const passedAt = new WeakMap<Connection, Map<string, number>>();

/** With no secret, and never through sudo. */
function ask(connection: Connection, argv: string[], { extraPath }: Needs): Promise<RemoteResult> {
  return runJob(connection, {
    stages: [{ argv, successCodes: [0] }],
    launch: { env: { LC_ALL: "C" }, extraPath },
    sudo: false,
    timeoutMs: VERSION_DEADLINE_MS,
    maxBytes: VERSION_BYTES,
    id: platform.randomHex(16),
  });
}

/** Refuses if a program there is older than its floor. */
export async function requireFloors(
  connection: Connection,
  needs: Needs,
  signal?: AbortSignal,
): Promise<void> {
  for (const [name, floor] of Object.entries(needs.floors ?? {})) {
    if (floor.min_version === undefined) continue;
    const passed = passedAt.get(connection) ?? new Map<string, number>();
    passedAt.set(connection, passed);
    const question = JSON.stringify([name, floor, needs.extraPath]);
    if (performance.now() - (passed.get(question) ?? -Infinity) < TRUSTED_MS) continue;

    const argv = [name, ...versionArgs(floor)];
    const answer = await untilAborted(ask(connection, argv, needs), signal);
    if (answer.failure) throw hostUnavailable("the connection was lost before the tool was sent");
    judgeAnswer(name, floor, { argv, ...answer }, {
      file: "the host's",
      fix: "install a newer one there",
    });
    passed.set(question, performance.now());
  }
}

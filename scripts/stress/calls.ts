/** The kinds of call, each of which holds its answer against what it asked. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Envelope, Status } from "../../mod.ts";
import { type Caller, connect, type Revision } from "./client.ts";

export interface Turn {
  readonly caller: Caller;
  readonly url: string;
  readonly token: string;
  /** How long to wait before breaking off, so that some calls are cut at every stage. */
  readonly delayMs: number;
  /** The newest version of the changing tool that the server has said that it loaded. */
  readonly loadedVersion: number;
}

type Kind = (turn: Turn) => Promise<Envelope | void>;

const MOST_TRIES = 10;

/** A queued call whose manifest is rewritten is refused, and told to call again. */
async function call(tool: string, { caller, token }: Turn): ReturnType<Caller["call"]> {
  for (let tries = 1;; tries++) {
    const reply = await caller.call(tool, token);
    const overtaken = tool === "changing" &&
      /while the call waited, its manifest changed/.test(reply.text);
    if (!overtaken || tries === MOST_TRIES) return reply;
  }
}

function ran(tool: string, status: Status, check: (envelope: Envelope, turn: Turn) => void): Kind {
  return async (turn) => {
    const { isError, text, envelope } = await call(tool, turn);
    assert.ok(envelope, text);
    assert.deepEqual([envelope.tool, envelope.status], [tool, status], text);
    assert.equal(isError, status !== "success");
    assert.ok(envelope.argv?.includes(turn.token), `the answer is another call's: ${text}`);
    check(envelope, turn);
    return envelope;
  };
}

function printsToken({ results }: Envelope, { token }: Turn): void {
  assert.equal(results.raw_output, `${token}\n`);
}

function dies(tool: string, code: number): Kind {
  return ran(
    tool,
    "error",
    ({ exit_code, stderr }, { token }) =>
      assert.deepEqual([exit_code, stderr?.trim()], [code, token]),
  );
}

function refused(prefix: string, code: string): Kind {
  return async ({ caller, token }) => {
    const { isError, text } = await caller.call("echo", prefix + token);
    assert.ok(isError && text.startsWith(`Refused (${code})`), text);
  };
}

function dropped(revision: Revision, tool: string): Kind {
  return async ({ url, token, delayMs }) => {
    const caller = await connect(url, revision);
    const call = caller.call(tool, token).catch(() => {});
    await sleep(delayMs);
    await Promise.all([caller.close(), call]);
  };
}

/** Each kind, with how many in a hundred calls are of it. */
export const KINDS: Record<string, readonly [share: number, call: Kind]> = {
  echo: [50, ran("echo", "success", printsToken)],
  confined: [4, ran("confined", "success", printsToken)],
  litter: [4, ran("litter", "success", printsToken)],
  table: [
    6,
    ran("table", "success", ({ results }, { token }) => {
      assert.deepEqual(Object.values(results), [Array(500).fill({ token })]);
    }),
  ],
  changing: [
    10,
    ran("changing", "success", ({ results }, { token, loadedVersion }) => {
      const [printed, version] = String(results.raw_output).split(" ");
      assert.equal(printed, token);
      assert.ok(Number(version) >= loadedVersion, `version ${version} ran after ${loadedVersion}`);
    }),
  ],
  fail: [5, dies("fail", 3)],
  crash: [5, dies("crash", -1)],
  invalid: [4, refused("a;", "invalid_arguments")],
  denied: [4, refused("denied-", "policy_denied")],
  timeout: [2, ran("late", "timeout", ({ exit_code }) => assert.equal(exit_code, -1))],
  cancelled: [4, async ({ caller, token, delayMs }) => {
    const signal = AbortSignal.timeout(delayMs);
    await assert.rejects(caller.call("hang", token, signal), () => signal.aborted);
  }],
  dropped_2026: [1, dropped(2026, "hang")],
  // In this revision hanging up is no cancellation, so the call runs to its deadline.
  dropped_2025: [1, dropped(2025, "late")],
};

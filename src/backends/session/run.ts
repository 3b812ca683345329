/** The `[session]` backend: a program on a terminal that keeps its state between calls. */
import { startDeadline } from "../../core/async.ts";
import { blockedWarnings } from "../../process/sandbox/confinement.ts";
import { makeScratch } from "../../process/scratch.ts";
import { lastLines } from "../excerpt.ts";
import { failed, type Failure } from "../failure.ts";
import { LivePool, type Turn } from "../live_pool.ts";
import type { Outcome, Plan, Runner } from "../runner.ts";
import { Conversation } from "./conversation.ts";
import type { SessionSection } from "./keys.ts";
import type { SessionRequest } from "./plan.ts";
import { encodeResult } from "./result.ts";

const MAX_SESSIONS = 64;
/** A command may take this many times `output_wait_ms`. */
const WAITS = 5;
const RESYNCHRONISE_MS = 2000;

type SessionPlan = Plan<SessionRequest>;

async function start(
  plan: SessionPlan,
  section: SessionSection,
  id: string,
  signal: AbortSignal,
): Promise<Conversation> {
  const conversation = new Conversation(section, makeScratch(plan.evidenceRoot, id));
  try {
    const { output, prompt } = await conversation.open(plan.request.launch, signal);
    if (prompt !== undefined) return conversation;
    const awaited = section.sentinel_command ? "ready_pattern and the sentinel" : "ready_pattern";
    const reason = conversation.alive()
      ? `still waiting for ${awaited}`
      : `the program exited with code ${conversation.exitCode}`;
    const blocked = blockedWarnings(await conversation.network?.report());
    throw new Error([reason + lastLines(output, "; it printed: "), ...blocked].join(" "));
  } catch (thrown) {
    await conversation.end();
    throw thrown;
  }
}

/** After a command that was given up: the prompt, or nothing if the session had to be ended. */
async function recover(conversation: Conversation): Promise<string | undefined> {
  const patience = startDeadline(RESYNCHRONISE_MS);
  const prompt = conversation.alive()
    ? await conversation.resynchronise(patience.signal)
    : undefined;
  patience.dispose();
  if (prompt === undefined) await conversation.end();
  return prompt;
}

async function converse(
  plan: SessionPlan,
  { interaction }: SessionSection,
  turn: Turn<Conversation>,
): Promise<Outcome> {
  const { live, lost } = turn;
  for (const secret of plan.secrets) live.secrets.add(secret);
  // A write that was meant for a transaction must not run in a session that has none.
  if (lost && (plan.operation.riskTier !== "low" || plan.operation.humanApproval)) {
    const error = `${lost}, so earlier state is gone and nothing was sent; a new session is ready`;
    return failed({ status: "error", error });
  }
  const reach = plan.request.launch.confinement?.reach;
  if (reach) await live.network?.allow(reach);
  const waitMs = interaction.output_wait_ms * WAITS;
  const caps = { output: interaction.output_max_bytes, total: plan.maxBytes };
  const wait = startDeadline(waitMs, turn.signal);
  const answer = await live.ask(plan.request.line, Math.min(caps.output, caps.total), wait.signal);
  wait.dispose();

  let { prompt } = answer;
  let failure: Failure | undefined;
  const { exitCode } = live;
  if (prompt === undefined && wait.signal.aborted) {
    const error = `timed out: no prompt within ${waitMs} ms (${WAITS} times output_wait_ms)`;
    failure = wait.expired() ? { status: "timeout", error } : turn.interruption();
    prompt = await recover(live);
    const sequel = prompt === undefined ? "the session has ended" : "the command was interrupted";
    failure = { ...failure, error: `${failure.error}; ${sequel}` };
  } else if (prompt === undefined && exitCode !== 0) {
    failure = { status: "error", error: `the program exited with code ${exitCode}` };
  }
  const result = encodeResult(
    {
      output: answer.output,
      prompt: prompt ?? "",
      session_state: prompt === undefined ? "ended" : lost ? "restarted" : "ready",
      interaction_count: turn.interactionCount,
      restart_reason: lost,
    },
    caps,
    [...live.secrets],
  );
  return { status: "success", ...failure, ...result, exitCode, held: await live.network?.report() };
}

export function createRunner(): Runner<SessionRequest> {
  const pool = new LivePool<Conversation>(MAX_SESSIONS);
  return {
    async run(plan, { signal }) {
      const section = plan.request.section;
      return await pool.run({
        plan,
        lifetime: section,
        signal,
        start: (id, starting) => start(plan, section, id, starting),
        use: (turn) => converse(plan, section, turn),
      });
    },
    keepOnly: (tools) => pool.keepOnly(tools),
    close: () => pool.close(),
  };
}

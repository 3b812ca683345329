/** One command, from the permit to the outcome. */
import { anySignal, startDeadline, untilAborted } from "../../core/async.ts";
import { isTable, mapValues, type Table } from "../../core/data.ts";
import { messageOf } from "../../core/errors.ts";
import { quoted, visible } from "../../core/text.ts";
import { createRedactor } from "../../output/redact/redactor.ts";
import type { Failure } from "../failure.ts";
import type { Turn } from "../live_pool.ts";
import type { Outcome, Plan } from "../runner.ts";
import { ACTIONS } from "./actions.ts";
import type { Call } from "./command.ts";
import { fit } from "./fit.ts";
import type { LiveBrowser } from "./live_browser.ts";
import {
  declaredState,
  NO_FACTS,
  type PageFacts,
  type PageState,
  pageStateOf,
  readFacts,
} from "./page_state.ts";
import type { BrowserRequest } from "./plan.ts";
import { READERS } from "./readers.ts";
import type { Load } from "./tabs.ts";

/** How long an interrupted command has to stop before its browser is ended instead. */
const RECOVERY_MS = 3000;
const FRESH_START = "the next command starts a fresh browser";

interface Done {
  readonly result?: Table<unknown> | void;
  readonly failure?: Failure;
}

function explain({ proxy }: LiveBrowser, { url, status, failure }: Load): Error {
  const why = failure?.includes("SOCKS")
    ? proxy.whyFailed(url)
    : status && `${failure}, after HTTP ${status}`;
  return new Error(`could not load ${url.slice(0, 300)}: ${why ?? failure}`);
}

async function command(
  plan: Plan<BrowserRequest>,
  live: LiveBrowser,
  judgedOn: string | undefined,
  { signal, warn }: Pick<Call, "signal" | "warn">,
): Promise<Table<unknown> | void> {
  const { tabs, watcher, elements } = live;
  const section = plan.request.section;
  const name = plan.operation.subCommand!;
  const args = plan.args.values;
  const extractMode = section.defaults?.extract_mode ?? section.extract_mode;
  const page = await tabs.active();
  const { domain } = pageStateOf([page], NO_FACTS);
  if (judgedOn !== undefined && domain !== judgedOn) {
    throw new Error(
      `the page moved from ${quoted(judgedOn)} to ${quoted(domain)} after the policies had ` +
        "seen it, so nothing was done; call again",
    );
  }
  const call = { args, page, tabs, elements, extractMode, maxBytes: plan.maxBytes, signal, warn };
  if (READERS[name]) return await READERS[name](call);

  tabs.loads.clear();
  watcher.forget();
  watcher.confirming = String(args.confirm) === "true";
  const [acted] = await Promise.allSettled([ACTIONS[name]!(call)]);
  const pending = await watcher.settle(signal).finally(() => watcher.confirming = false);
  if (pending > 0) {
    warn("The page is still waiting for a request, so its content may yet change.");
  }
  const own = tabs.loads.get(page);
  if (own?.failure) throw explain(live, own);
  if (acted.status === "rejected" && !page.isClosed()) throw acted.reason;
  const status = tabs.loads.get(await tabs.active())?.status;
  return { ...status && { http_status: status }, ...acted.status === "fulfilled" && acted.value };
}

/** A page can navigate at any moment, which fails whatever was being asked of it. */
async function refreshFacts(live: LiveBrowser): Promise<void> {
  const read = async (): Promise<PageFacts> => await readFacts(await live.tabs.active());
  live.facts = await read().catch(read).catch(() => NO_FACTS);
}

/** An interrupted command must not go on to act, so it stops now or its browser does. */
async function recover(live: LiveBrowser, work: Promise<unknown>): Promise<void> {
  const deadline = startDeadline(RECOVERY_MS, live.death.signal);
  live.watcher.stopLoading();
  await untilAborted(work, deadline.signal)
    .catch(() => live.death.abort(new Error("the page did not stop, so the browser was closed")));
  deadline.dispose();
}

async function attempt(
  plan: Plan<BrowserRequest>,
  turn: Turn<LiveBrowser>,
  judgedOn: string | undefined,
  warn: Call["warn"],
): Promise<Done> {
  const { live } = turn;
  const stop = anySignal(turn.signal, live.death.signal);
  const failed = (thrown: unknown): Done => ({
    failure: { status: "error", error: visible(messageOf(thrown).split("\n")[0]!.slice(0, 1000)) },
  });
  const work = command(plan, live, judgedOn, { signal: stop.signal, warn }).then(
    (result): Done => ({ result }),
    failed,
  )
    .finally(() => refreshFacts(live));
  const done = await untilAborted(work, stop.signal).catch(() => undefined);
  stop.dispose();
  if (done && live.alive()) return done;
  const cause = turn.signal.aborted ? turn.interruption() : undefined;
  if (live.alive()) await recover(live, work);
  const ending = live.alive() ? [] : [messageOf(live.death.signal.reason), FRESH_START];
  const error = [...cause ? [cause.error] : [], ...ending].join("; ");
  return { failure: { status: cause?.status ?? "error", error } };
}

/** `judgedOn` is the domain that the policies were shown, if they were shown one. */
export async function perform(
  plan: Plan<BrowserRequest>,
  turn: Turn<LiveBrowser>,
  judgedOn: string | undefined,
): Promise<Outcome> {
  const { live, lost } = turn;
  for (const secret of plan.secrets) live.secrets.add(secret);
  const warnings: string[] = [];
  const { result, failure } = await attempt(plan, turn, judgedOn, (text) => warnings.push(text));
  const redactor = createRedactor([...live.secrets]);
  // Our own keys and counts hold no secret, and a short one must not make them unreadable.
  const clean = (value: unknown): unknown =>
    typeof value === "string"
      ? redactor.text(value)
      : Array.isArray(value)
      ? value.map(clean)
      : isTable(value)
      ? mapValues(value, clean)
      : value;
  const state = clean(
    live.alive() ? pageStateOf(live.tabs.all, live.facts) : pageStateOf([], NO_FACTS),
  ) as PageState;
  const { image, value, ...own } = result ?? {};
  const shown = {
    url: state.url,
    title: state.title,
    ...clean({ ...lost && { restart_reason: lost }, ...live.journal.take(), ...own }) as object,
    ...value !== undefined && { value: redactor.value(value) },
  };
  return {
    status: failure?.status ?? "success",
    error: failure && redactor.text(failure.error),
    format: "json",
    ...fit({ ...image !== undefined && { image }, ...shown }, plan.maxBytes),
    pageState: declaredState(plan.request.section, state),
    redacted: redactor.hit,
    warnings,
  };
}

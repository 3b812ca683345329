/** The `[browser]` backend: a Chromium for each caller and manifest, behind a filtering proxy. */
import { startDeadline, untilAborted } from "../../core/async.ts";
import { ToolCladError } from "../../core/errors.ts";
import { CANCELLED } from "../failure.ts";
import { LivePool } from "../live_pool.ts";
import type { Plan, Runner } from "../runner.ts";
import { approveUrl, type HostRules } from "./host_rules.ts";
import { type LiveBrowser, startBrowser } from "./live_browser.ts";
import { declaredState, NO_FACTS, pageStateOf } from "./page_state.ts";
import { perform } from "./perform.ts";
import type { BrowserRequest } from "./plan.ts";

const MOST_BROWSERS = 16;

/** What can be refused before a browser is started or used. */
async function preflight(
  plan: Plan<BrowserRequest>,
  rules: HostRules,
  cancel?: AbortSignal,
): Promise<void> {
  if (plan.request.section.connect === "live") {
    throw new ToolCladError(
      "guard_unavailable",
      'connect = "live" is refused: scope cannot be guaranteed in a browser that toolclad did ' +
        'not start; use connect = "launch"',
    );
  }
  if (plan.operation.subCommand !== "navigate") return;
  const deadline = startDeadline(plan.timeoutMs, cancel);
  try {
    await untilAborted(approveUrl(String(plan.args.values.url), rules), deadline.signal);
  } catch (thrown) {
    if (thrown instanceof ToolCladError) throw thrown;
    throw deadline.expired()
      ? new ToolCladError("out_of_scope", "the host of 'url' could not be resolved in time")
      : new ToolCladError("cancelled", CANCELLED.error);
  } finally {
    deadline.dispose();
  }
}

export function createRunner(): Runner<BrowserRequest> {
  const pool = new LivePool<LiveBrowser>(MOST_BROWSERS);
  /** The domain that the policies were shown. The page can move while a call waits. */
  const judgedOn = new WeakMap<Plan, string>();

  return {
    async run(plan, context) {
      const { resolver, signal } = context;
      const rules = { domains: plan.request.section.scope, scope: plan.request.scope, resolver };
      await preflight(plan, rules, signal);
      return await pool.run({
        plan,
        lifetime: plan.request.section,
        signal,
        start: (sessionId, signal) => startBrowser(plan, rules, sessionId, signal),
        async use(turn) {
          await turn.live.proxy.setRules(rules);
          return await perform(plan, turn, judgedOn.get(plan));
        },
      });
    },
    pageState(plan) {
      const live = pool.peek(plan);
      const state = pageStateOf(live?.tabs.all ?? [], live?.facts ?? NO_FACTS);
      const declared = declaredState(plan.request.section, state);
      // Noted even with no browser: an earlier call may yet open a page before this one runs.
      if (declared && plan.operation.subCommand !== "navigate") judgedOn.set(plan, state.domain);
      return live && declared;
    },
    keepOnly: (tools) => pool.keepOnly(tools),
    close: () => pool.close(),
  };
}

/** One caller's browser: the process, its proxy, its tabs and its scratch folder. */
import { untilAborted } from "../../core/async.ts";
import { makeScratch } from "../../process/scratch.ts";
import type { Live } from "../live_pool.ts";
import type { Plan } from "../runner.ts";
import { startChromium } from "./chromium.ts";
import { Elements } from "./elements.ts";
import type { HostRules } from "./host_rules.ts";
import { Journal } from "./journal.ts";
import { NO_FACTS, type PageFacts } from "./page_state.ts";
import type { BrowserRequest } from "./plan.ts";
import { FilteringProxy } from "./proxy.ts";
import { Tabs } from "./tabs.ts";
import { findUpstream } from "./upstream.ts";
import { Watcher } from "./watcher.ts";

export interface LiveBrowser extends Live {
  readonly proxy: FilteringProxy;
  readonly journal: Journal;
  readonly watcher: Watcher;
  readonly tabs: Tabs;
  readonly elements: Elements;
  /** Every secret that has been given to it: a page may show one again later. */
  readonly secrets: Set<string>;
  /** Fires, with the reason as an `Error`, when it can no longer be used. */
  readonly death: AbortController;
  /** As of the last command. */
  facts: PageFacts;
}

export async function startBrowser(
  plan: Plan<BrowserRequest>,
  rules: HostRules,
  sessionId: string,
  signal: AbortSignal,
): Promise<LiveBrowser> {
  const journal = new Journal();
  const proxy = new FilteringProxy(rules, findUpstream(), journal);
  const scratch = makeScratch(plan.evidenceRoot, sessionId);
  const death = new AbortController();
  const cleanUps = [() => proxy.close(), scratch.remove];
  const end = async (): Promise<void> => {
    death.abort(new Error("the browser was closed"));
    for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  };
  try {
    const port = await proxy.listen();
    const { browser, ended, stop } = await startChromium({
      launch: plan.request.launch,
      headless: plan.request.section.headless,
      proxyPort: port,
      scratchDir: scratch.dir,
      signal,
    });
    cleanUps.unshift(stop);
    ended.then((why) => death.abort(new Error(why)));
    const prepare = async (): Promise<Pick<LiveBrowser, "watcher" | "tabs">> => {
      const context = await browser.createBrowserContext({
        proxyServer: `socks5://127.0.0.1:${port}`,
        // Without this, loopback and link-local addresses would go round the proxy.
        proxyBypassList: ["<-loopback>"],
      });
      const watcher = new Watcher(journal);
      await watcher.start(await browser.target().createCDPSession(), context.id!);
      const tabs = new Tabs(context, journal, () => death.abort(new Error("the page crashed")));
      await tabs.active();
      return { watcher, tabs };
    };
    return {
      ...await untilAborted(untilAborted(prepare(), death.signal), signal),
      proxy,
      journal,
      death,
      elements: new Elements(),
      secrets: new Set(),
      facts: NO_FACTS,
      alive: () => !death.signal.aborted,
      end,
    };
  } catch (thrown) {
    await end();
    throw thrown;
  }
}

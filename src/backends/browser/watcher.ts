/** Follows every page and frame from its first moment, which is before the library shows it. */
import { untilAborted } from "../../core/async.ts";
import type { Journal } from "./journal.ts";
import type { CDPSession } from "./puppeteer.ts";
import { SCHEMES } from "./settings.ts";

const QUIET_MS = 100;
/** Some pages never fall quiet. */
const LONGEST_WAIT_FOR_QUIET_MS = 2000;

/** Workers refuse most messages, and any target may close at any time. */
const ignore = (): void => {};

export class Watcher {
  /** Whether a confirmation is answered with OK. */
  confirming = false;
  readonly #journal: Journal;
  /** Each tab's session, by the id of its top frame. */
  readonly #tops = new Map<string, CDPSession>();
  /** The frames whose document is still on its way. */
  readonly #loading = new Set<string>();
  readonly #opening = new Set<string>();
  readonly #requests = new Set<string>();
  /** Popups that a page has asked for, less the tabs that have appeared since. */
  #awaitedTabs = 0;
  #lastActivity = 0;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** `root` is the browser's own session. */
  async start(root: CDPSession, browserContextId: string): Promise<void> {
    root.connection()!.on("sessionattached", (session) => this.#watch(session));
    root.on("Browser.downloadWillBegin", ({ url }) => {
      this.#journal.block(url, "downloads are off");
    });
    await root.send("Browser.setDownloadBehavior", {
      behavior: "deny",
      eventsEnabled: true,
      browserContextId,
    });
  }

  /** Stops waiting for whatever earlier commands set off. */
  forget(): void {
    this.#requests.clear();
    this.#loading.clear();
    this.#awaitedTabs = 0;
  }

  stopLoading(): void {
    for (const session of this.#tops.values()) session.send("Page.stopLoading").catch(ignore);
  }

  /** Waits for documents that are loading, then briefly for requests. Returns how many are left. */
  async settle(signal: AbortSignal): Promise<number> {
    let since = this.#lastActivity = performance.now();
    while (true) {
      await untilAborted(new Promise((resolve) => setTimeout(resolve, 20)), signal);
      const now = performance.now();
      if ([...this.#loading, ...this.#opening].some((frame) => this.#tops.has(frame))) since = now;
      else if (now - since > LONGEST_WAIT_FOR_QUIET_MS) return this.#requests.size;
      else if (this.#awaitedTabs > 0) continue;
      else if (this.#requests.size === 0 && now - this.#lastActivity > QUIET_MS) return 0;
    }
  }

  #note(set: Set<string>, id: string, active: boolean): void {
    if (active) set.add(id);
    else set.delete(id);
    this.#lastActivity = performance.now();
  }

  #watch(session: CDPSession): void {
    session.send("Page.enable").catch(ignore);
    session.send("Network.enable").catch(ignore);
    session.send("Page.setInterceptFileChooserDialog", { enabled: true }).catch(ignore);
    session.send("Target.getTargetInfo").then(({ targetInfo: { type, targetId } }) => {
      if (type === "page") this.#watchTop(session, targetId);
    }, ignore);

    session.on("Page.fileChooserOpened", () => {
      this.#journal.block("file chooser", "uploads are off");
    });
    for (const event of ["Page.frameRequestedNavigation", "Page.windowOpen"] as const) {
      session.on(event, ({ url }) => {
        const scheme = url.split(":")[0]!;
        if (!SCHEMES.includes(scheme)) this.#journal.block(url, "only http and https are on");
      });
    }
    // On a busy machine, the page falls quiet before its popup has a tab.
    session.on("Page.windowOpen", () => this.#awaitedTabs++);
    session.on("Page.javascriptDialogOpening", ({ type, message }) => {
      const accept = type === "confirm" ? this.confirming : type !== "prompt";
      this.#journal.dialog({ type, message, accepted: accept });
      session.send("Page.handleJavaScriptDialog", { accept }).catch(ignore);
    });
    session.on("Page.frameStartedLoading", (e) => this.#note(this.#loading, e.frameId, true));
    session.on("Page.frameStoppedLoading", (e) => this.#note(this.#loading, e.frameId, false));
    session.on("Network.requestWillBeSent", ({ requestId, frameId, type }) => {
      this.#note(this.#requests, requestId, true);
      if (type === "Document" && frameId) this.#note(this.#loading, frameId, true);
    });
    for (const end of ["Network.loadingFinished", "Network.loadingFailed"] as const) {
      session.on(end, ({ requestId }) => this.#note(this.#requests, requestId, false));
    }
  }

  #watchTop(session: CDPSession, id: string): void {
    if (!this.#tops.has(id)) this.#awaitedTabs--;
    this.#tops.set(id, session);
    // A tab behind a popup is not drawn, and a click waits for it to be.
    session.send("Emulation.setFocusEmulationEnabled", { enabled: true }).catch(ignore);
    // A popup may have begun to load unseen. It answers once it has a document.
    this.#note(this.#opening, id, true);
    session.send("Runtime.evaluate", { expression: "document.readyState" })
      .then(({ result }) => result.value === "loading" && this.#loading.add(id), ignore)
      .finally(() => this.#note(this.#opening, id, false));
    session.on("Page.domContentEventFired", () => this.#note(this.#loading, id, false));
    const connection = session.connection()!;
    const onDetached = (detached: CDPSession): void => {
      if (detached !== session) return;
      this.#tops.delete(id);
      connection.off("sessiondetached", onDetached);
    };
    connection.on("sessiondetached", onDetached);
  }
}

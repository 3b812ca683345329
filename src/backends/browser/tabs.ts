/** The open tabs. Commands act on the newest. */
import type { Journal } from "./journal.ts";
import type { BrowserContext, HTTPRequest, Page } from "./puppeteer.ts";

const MOST_TABS = 8;
const ERROR_PAGE = "chrome-error://chromewebdata/";

/** How a tab's attempt to load a document ended. */
export interface Load {
  readonly url: string;
  readonly status?: number;
  /** Chromium's code, such as `net::ERR_CERT_AUTHORITY_INVALID`. */
  readonly failure?: string;
}

export class Tabs {
  /** The latest load of each tab during the current command. */
  readonly loads = new Map<Page, Load>();
  readonly #pages: Page[] = [];
  readonly #opening = new Set<Promise<void>>();
  readonly #context: BrowserContext;
  readonly #journal: Journal;
  readonly #onCrash: () => void;
  #front: Page | undefined;

  constructor(context: BrowserContext, journal: Journal, onCrash: () => void) {
    this.#context = context;
    this.#journal = journal;
    this.#onCrash = onCrash;
    context.on("targetcreated", (target) => {
      if (target.type() !== "page") return;
      const opening: Promise<void> = target.page().then((page) => this.#adopt(page!))
        // It has closed already.
        .catch(() => {}).finally(() => this.#opening.delete(opening));
      this.#opening.add(opening);
    });
  }

  /** Oldest first, without popups that could not load. */
  get all(): readonly Page[] {
    return this.#pages.filter((page, index) =>
      index === 0 || page === this.#front || page.url() !== ERROR_PAGE
    );
  }

  /** The newest tab, after closing popups that could not load. Opens one if none is left. */
  async active(): Promise<Page> {
    await Promise.all(this.#opening);
    const failed = this.#pages.filter((page) => !this.all.includes(page));
    await Promise.all(failed.map((page) => this.close(page)));
    if (this.#pages.length === 0) await this.#adopt(await this.#context.newPage());
    const page = this.#pages.at(-1)!;
    if (page !== this.#front) await page.bringToFront();
    return this.#front = page;
  }

  async close(page: Page): Promise<void> {
    this.#drop(page);
    if (!page.isClosed()) await page.close();
  }

  #drop(page: Page): void {
    if (this.#pages.includes(page)) this.#pages.splice(this.#pages.indexOf(page), 1);
  }

  async #adopt(page: Page): Promise<void> {
    if (this.#pages.includes(page) || page.isClosed()) return;
    if (this.#pages.length >= MOST_TABS) {
      this.#journal.block("popup", `at most ${MOST_TABS} tabs may be open`);
      return await page.close();
    }
    this.#pages.push(page);
    page.setDefaultTimeout(0);
    page.on("close", () => this.#drop(page));
    page.on("error", this.#onCrash);
    const note = (request: HTTPRequest, end: Omit<Load, "url">): void => {
      if (!request.isNavigationRequest() || request.frame() !== page.mainFrame()) return;
      this.loads.set(page, { url: request.url(), ...end });
    };
    page.on("response", (response) => note(response.request(), { status: response.status() }));
    page.on("requestfailed", (request) => {
      const failure = request.failure()?.errorText ?? "net::ERR_FAILED";
      // A load that was replaced, stopped or a download leaves the page as it was.
      if (failure !== "net::ERR_ABORTED") {
        const status = request.response()?.status();
        note(request, { failure, ...status && { status } });
      }
    });
  }
}

/** What the envelope and Cedar are told about the page. */
import type { Table } from "../../core/data.ts";
import { canonicalHost } from "./spec.ts";
import type { BrowserSection } from "./keys.ts";
import type { Page } from "./puppeteer.ts";

const SESSION_COOKIE = /sess|auth|token|jwt|login|sid$/i;
const FORGERY_COOKIE = /[cx]srf/i;

/** The part that the page has to be asked for. */
export interface PageFacts {
  readonly title: string;
  readonly is_authenticated: boolean;
  readonly has_forms: boolean;
}

export interface PageState extends PageFacts {
  readonly url: string;
  readonly domain: string;
  readonly tab_count: number;
}

export const NO_FACTS: PageFacts = { title: "", is_authenticated: false, has_forms: false };

export async function readFacts(page: Page): Promise<PageFacts> {
  const [title, form, password, cookies] = await Promise.all([
    page.title(),
    page.$("form"),
    page.$("input[type=password]"),
    page.url().startsWith("http") ? page.cookies() : [],
  ]);
  await Promise.all([form?.dispose(), password?.dispose()]);
  const session = cookies.some(({ name, value, httpOnly }) =>
    value !== "" && !FORGERY_COOKIE.test(name) && (httpOnly || SESSION_COOKIE.test(name))
  );
  return { title: title.slice(0, 300), is_authenticated: session && !password, has_forms: !!form };
}

/** `tabs` is oldest first, and empty before a browser has started. */
export function pageStateOf(tabs: readonly Page[], facts: PageFacts): PageState {
  const url = tabs.at(-1)?.url() || "about:blank";
  // A blob: address belongs to the site that made it.
  const site = url.replace(/^blob:/, "");
  const isWeb = /^https?:/.test(site) && URL.canParse(site);
  const domain = isWeb ? canonicalHost(new URL(site).hostname) ?? "" : "";
  return { url: url.slice(0, 2048), domain, ...facts, tab_count: tabs.length };
}

/** The fields that `[browser.state]` asks for. */
export function declaredState(
  section: BrowserSection,
  state: PageState,
): Table<unknown> | undefined {
  const fields = section.state?.fields;
  return fields && Object.fromEntries(Object.entries(state).filter(([f]) => fields.includes(f)));
}

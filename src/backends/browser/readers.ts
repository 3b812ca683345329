/** The commands that only look at the page. */
import type { Table } from "../../core/data.ts";
import { type Call, type Command, text } from "./command.ts";
import type { ExtractMode } from "./keys.ts";
import type { ElementHandle, Node, Page } from "./puppeteer.ts";
import { markControls, outline } from "./snapshot.ts";
import { findUnmarked } from "./unmarked.ts";

/** Text is cut in the page only well past the limit, so that no secret is cut before redaction. */
const MARGIN = 65536;
const MOST_MATCHES = 10_000;
const TIMINGS_KEPT = 250;
/** Each is tried until the image fits. */
const ENCODINGS = [
  { type: "png" },
  { type: "jpeg", quality: 60 },
  { type: "jpeg", quality: 20 },
] as const;
/** Room beside an image for the rest of its result. */
const BESIDE_IMAGE = 4096;

interface Readable {
  readonly outerHTML: string;
  readonly innerText?: string;
  readonly textContent: string;
}

async function chosen(call: Call): Promise<ElementHandle | undefined> {
  const selector = text(call, "selector");
  return selector ? await call.elements.find(call.page, selector) : undefined;
}

/** The outline of each of these elements, which are all in one frame; or of the whole page. */
async function outlines(call: Call, roots: readonly ElementHandle[]): Promise<string[]> {
  const { page, elements } = call;
  const { accessibility } = roots[0]?.frame as unknown as Page ?? page;
  const whole = await accessibility.snapshot({ interestingOnly: false, includeIframes: true });
  if (whole) markControls(whole, await findUnmarked(page));
  const describe = (root: Node | undefined): string =>
    outline(root, (node) => elements.addressOf(page, node));
  if (!whole || roots.length === 0) return [describe(whole ?? undefined)];
  const nodes = new Map<number | undefined, Node>();
  const index = (node: Node): void => {
    // Another frame may use the same numbers.
    if (node.loaderId !== (whole as Node).loaderId) return;
    nodes.set(node.backendNodeId, node);
    node.children?.forEach(index);
  };
  index(whole);
  const ids = await Promise.all(roots.map((root) => root.backendNodeId()));
  let room = call.maxBytes;
  return ids.flatMap((id) => {
    if (room < 0) return [];
    const lines = describe(nodes.get(id));
    room -= lines.length;
    return [lines];
  });
}

function texts(call: Call, matches: readonly ElementHandle[], asHtml: boolean): Promise<string[]> {
  return matches[0]!.frame.evaluate(
    (asHtml, room, ...elements) =>
      (elements as unknown as Readable[]).flatMap((element) => {
        if (room <= 0) return [];
        const whole = asHtml ? element.outerHTML : element.innerText ?? element.textContent;
        const part = whole.slice(0, room);
        room -= part.length;
        return [part];
      }),
    asHtml,
    call.maxBytes + MARGIN,
    ...matches,
  );
}

async function extract(call: Call, mode: ExtractMode): Promise<Table<unknown>> {
  const selector = text(call, "selector");
  const matches = await call.elements.findAll(call.page, selector || ":root");
  const read = matches.slice(0, MOST_MATCHES);
  if (read.length < matches.length) {
    call.warn(`Only the first ${MOST_MATCHES} of ${matches.length} matches were read.`);
  }
  const items = mode === "accessibility_tree"
    ? await outlines(call, selector ? read : [])
    : await texts(call, read, mode === "html");
  return { count: matches.length, items };
}

async function snapshot(call: Call): Promise<Table<unknown>> {
  const root = await chosen(call);
  return { snapshot: (await outlines(call, root ? [root] : []))[0] };
}

async function screenshot(call: Call): Promise<Table<unknown>> {
  const element = await chosen(call);
  const fullPage = !element && text(call, "full_page") === "true";
  for (const encoding of ENCODINGS) {
    const options = { ...encoding, encoding: "base64", fullPage } as const;
    const data = await (element ? element.screenshot(options) : call.page.screenshot(options));
    if (data.length + BESIDE_IMAGE > call.maxBytes) continue;
    return { image: { mime_type: `image/${encoding.type}`, data } };
  }
  throw new Error(
    `the screenshot does not fit in [output] max_bytes (${call.maxBytes}); capture less`,
  );
}

async function listTabs({ page, tabs }: Call): Promise<Table<unknown>> {
  const described = tabs.all.map(async (tab) => ({
    url: tab.url(),
    title: await tab.title(),
    active: tab === page,
  }));
  return { tabs: await Promise.all(described) };
}

async function networkTiming({ page, warn }: Call): Promise<Table<unknown>> {
  const requests = await page.$eval(":root", (root) => {
    const clock = root.ownerDocument.defaultView.performance;
    return [...clock.getEntriesByType("navigation"), ...clock.getEntriesByType("resource")]
      .map((entry) => ({
        url: entry.name,
        type: entry.initiatorType,
        http_status: entry.responseStatus,
        start_ms: Math.round(entry.startTime),
        duration_ms: Math.round(entry.responseEnd - entry.startTime),
        bytes: entry.transferSize,
      }));
  });
  if (requests.length === TIMINGS_KEPT + 1) {
    warn(`A page keeps the timings of ${TIMINGS_KEPT} resources, so later ones may be missing.`);
  }
  return { requests };
}

export const READERS: Table<Command> = {
  snapshot,
  extract: (call) => extract(call, call.extractMode),
  extract_html: (call) => extract(call, "html"),
  screenshot,
  list_tabs: listTabs,
  network_timing: networkTiming,
};

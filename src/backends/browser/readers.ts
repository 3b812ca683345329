/** The commands that only look at the page. */
import type { ExtractMode, Table } from "../../core/manifest/types.ts";
import { type Call, type Command, text } from "./command.ts";
import type { ElementHandle } from "./puppeteer.ts";
import { outline } from "./snapshot.ts";

/** Text is cut in the page only well past the limit, so that no secret is cut before redaction. */
const MARGIN = 65536;
/** Each is tried until the image fits. */
const ENCODINGS = [
  { type: "png" },
  { type: "jpeg", quality: 60 },
  { type: "jpeg", quality: 20 },
] as const;
/** Room beside an image for the rest of its result. */
const BESIDE_IMAGE = 4096;

async function chosen(call: Call): Promise<ElementHandle | undefined> {
  const selector = text(call, "selector");
  return selector ? await call.elements.find(call.page, selector) : undefined;
}

async function tree({ page, elements }: Call, root: ElementHandle | undefined): Promise<string> {
  const { accessibility } = root?.frame as unknown as typeof page ?? page;
  const options = { interestingOnly: false, includeIframes: true, ...root && { root } };
  return outline(await accessibility.snapshot(options), (node) => elements.addressOf(page, node));
}

function read(call: Call, mode: ExtractMode, element: ElementHandle): Promise<string> {
  if (mode === "accessibility_tree") return tree(call, element);
  return element.evaluate(
    (element, asHtml, most) =>
      (asHtml ? element.outerHTML : element.innerText ?? element.textContent).slice(0, most),
    mode === "html",
    call.maxBytes + MARGIN,
  );
}

async function extract(call: Call, mode: ExtractMode): Promise<Table<unknown>> {
  const selector = text(call, "selector");
  if (!selector && mode === "accessibility_tree") {
    return { count: 1, items: [await tree(call, undefined)] };
  }
  const matches = await call.elements.findAll(call.page, selector || ":root");
  const items: string[] = [];
  let length = 0;
  for (const match of matches) {
    if (length > call.maxBytes) break;
    call.signal.throwIfAborted();
    items.push(await read(call, mode, match));
    length += items.at(-1)!.length;
  }
  return { count: matches.length, items };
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

async function networkTiming({ page }: Call): Promise<Table<unknown>> {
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
  return { requests };
}

export const READERS: Table<Command> = {
  snapshot: async (call) => ({ snapshot: await tree(call, await chosen(call)) }),
  extract: (call) => extract(call, call.extractMode),
  extract_html: (call) => extract(call, "html"),
  screenshot,
  list_tabs: listTabs,
  network_timing: networkTiming,
};

/** Scrolling what a person's wheel would: the page, or the box in it that holds the content. */
import type { Table } from "../../core/data.ts";
import { type Call, target, text } from "./command.ts";
import type { ElementHandle } from "./puppeteer.ts";

/** The nearest box around an element that scrolls, or else its page. */
function boxAround(element: ElementHandle): Promise<ElementHandle> {
  return element.evaluateHandle((element) => {
    const { defaultView: view, scrollingElement, documentElement } = element.ownerDocument;
    for (let box = element; box; box = box.parentElement ?? box.getRootNode().host) {
      const scrolls = /auto|scroll/.test(view.getComputedStyle(box).overflowY);
      if (box !== documentElement && scrolls && box.scrollHeight > box.clientHeight + 1) return box;
    }
    return scrollingElement ?? documentElement;
  }) as Promise<ElementHandle>;
}

/** The page if it has more to show; else the box or frame on the screen with the largest area. */
async function mainBox(frame: ElementHandle["frame"]): Promise<ElementHandle> {
  const root = (await frame.$(":root"))!;
  const found = await root.evaluateHandle((root) => {
    const { defaultView: view, scrollingElement, body } = root.ownerDocument;
    const page = scrollingElement ?? root;
    const overflow = (box: typeof root): string => view.getComputedStyle(box).overflowY;
    const locked = /hidden|clip/.test(overflow(overflow(root) === "visible" && body || root));
    const travel = locked ? 0 : page.scrollHeight - view.innerHeight;
    // A default margin is enough to make a page scroll a little.
    if (travel > 50) return page;
    let [best, largest] = [page, 0];
    const trees = [root];
    for (const tree of trees) {
      for (const box of tree.querySelectorAll("*")) {
        if (box.shadowRoot) trees.push(box.shadowRoot);
        const scrolls = box.scrollHeight > box.clientHeight + 1 &&
          /auto|scroll/.test(overflow(box));
        if (!scrolls && !box.matches("iframe, frame")) continue;
        const { left, right, top, bottom } = box.getBoundingClientRect();
        const area = Math.max(Math.min(right, view.innerWidth) - Math.max(left, 0), 0) *
          Math.max(Math.min(bottom, view.innerHeight) - Math.max(top, 0), 0);
        // Of two boxes of a size, the later lies on top, as a dialog does.
        const better = area > 0 && area >= largest;
        if (better && box.checkVisibility({ visibilityProperty: true })) {
          [best, largest] = [box, area];
        }
      }
    }
    return best;
  }) as ElementHandle;
  const inner = await found.contentFrame();
  // The root element answers with its own frame.
  return inner && inner !== frame ? await mainBox(inner) : found;
}

export async function scroll(call: Call): Promise<Table<unknown>> {
  const element = text(call, "selector") ? await target(call) : undefined;
  const box = await (element ? boxAround(element) : mainBox(call.page.mainFrame()));
  await element?.scrollIntoView();
  const within = element && await box.evaluate((box, element) => box === element, element);
  const direction = element && !within ? "" : text(call, "direction") || "down";
  return await box.evaluate((box, direction) => {
    const { clientHeight: screen, scrollHeight: height } = box;
    const steps: Table<number> = { down: screen, up: -screen, top: -height, bottom: height };
    box.scrollBy({ top: steps[direction] ?? 0, behavior: "instant" });
    // A box that fills from the bottom, as a chat does, counts from there.
    const reversed = box.ownerDocument.defaultView.getComputedStyle(box).flexDirection ===
      "column-reverse";
    const y = Math.round(box.scrollTop + (reversed ? height - screen : 0));
    return { scroll_y: y, page_height: height, at_bottom: y + screen >= height - 1 };
  }, direction);
}

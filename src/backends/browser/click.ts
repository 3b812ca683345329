/** Clicking as a person would: on something that can be seen, and that nothing else covers. */
import { type Call, fail, target } from "./command.ts";
import type { ElementHandle } from "./puppeteer.ts";

/** Names what lies over the element's middle in its own frame, if a click would go there instead. */
function coverOf(element: ElementHandle): Promise<string | undefined> {
  return element.evaluate((element) => {
    const box = [...element.getClientRects()].find(({ width, height }) => width && height);
    if (!box) return undefined;
    const { innerWidth, innerHeight } = element.ownerDocument.defaultView;
    const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
    const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
    const top = element.getRootNode().elementFromPoint(x, y);
    // What holds an element is not over it, and a label passes its click on.
    const own = !top || element.contains(top) || top.contains(element) ||
      top.closest("label")?.control === element;
    return own ? undefined : top.localName + (top.id ? ` id=${top.id}` : "");
  });
}

/** The element itself, or the label of a control that its page hides and draws in another way. */
async function faceOf(element: ElementHandle): Promise<ElementHandle> {
  if (!await element.evaluate((element) => element.labels?.length > 0)) return element;
  await element.scrollIntoView();
  const face = await element.evaluateHandle((control) => {
    const { left, top, width, height } = control.getBoundingClientRect();
    const hit = control.getRootNode().elementFromPoint(left + width / 2, top + height / 2);
    if (width > 1 && height > 1 && control.contains(hit)) return control;
    const drawn = [...control.labels].find((label) =>
      label.checkVisibility({ visibilityProperty: true }) && label.getBoundingClientRect().width
    );
    return drawn ?? control;
  });
  return face as ElementHandle;
}

/** A place in a label that is not a link or the like, which would keep the click for itself. */
function spotIn(element: ElementHandle): Promise<{ x: number; y: number } | undefined> {
  return element.evaluate((label) => {
    if (!label.matches("label")) return undefined;
    const box = [...label.getClientRects()].find(({ width, height }) => width && height);
    const spots = [0.5, 0.02, 0.1, 0.25, 0.75, 0.9, 0.98]
      .map((share) => ({ x: box.width * share, y: box.height / 2 }));
    return spots.find(({ x, y }) => {
      const hit = label.getRootNode().elementFromPoint(box.left + x, box.top + y);
      const taker = hit?.closest("a[href], button, input, select, textarea, label");
      return taker === label || taker === label.control;
    });
  });
}

export async function click(call: Call): Promise<void> {
  const named = await target(call);
  const kind = await named.evaluate((element) => {
    if ((element.matches("label") && element.control || element).matches(":disabled")) {
      return "disabled";
    }
    const list = element.matches("option") && element.closest("select");
    if (!list) return "plain";
    if (list.matches(":disabled")) return "disabled";
    // A closed list has no options on the screen to click.
    element.selected = !list.multiple || !element.selected;
    for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, { bubbles: true }));
    return "option";
  });
  if (kind === "disabled") fail(call, "is disabled");
  if (kind === "option") return;
  const element = await faceOf(named);
  if (!await element.isVisible()) fail(call, "is not visible");
  if (!await element.isIntersectingViewport({ threshold: 1 })) await element.scrollIntoView();
  const cover = await coverOf(element);
  if (cover) fail(call, `is covered by <${cover.slice(0, 100)}>, which would get the click`);
  const offset = await spotIn(element);
  call.signal.throwIfAborted();
  await element.click(offset && { offset });
}

/** Controls that a person sees, but that the accessibility tree does not show as controls. */
import type { Table } from "../../core/data.ts";
import { type CDPSession, documentOf, type Node, type Page, type Protocol } from "./puppeteer.ts";

/** What is known of such an element, to be laid over its node. */
export type Mark = Pick<Node, "role" | "name" | "checked" | "disabled">;
export type Marks = (node: Node) => Mark | undefined;

type Document = Protocol.DOMSnapshot.DocumentSnapshot;

const NAMING = ["aria-label", "title", "alt", "id", "class"];

function* marksIn({ nodes, layout }: Document, strings: string[]): Generator<[number, Mark]> {
  const { nodeName = [], parentIndex = [], backendNodeId = [], attributes = [] } = nodes;
  const tag = (at: number): string | undefined => strings[nodeName[at]!];
  const attributesOf = (at: number): Table<string> => {
    const flat = (attributes[at] ?? []).map((index) => strings[index] ?? "");
    return Object.fromEntries(flat.flatMap((name, i) => i % 2 ? [] : [[name, flat[i + 1]!]]));
  };
  const drawn = new Set(layout.nodeIndex.filter((_, i) => {
    const [, , width, height] = layout.bounds[i]!;
    return width && height && strings[layout.styles[i]![0]!] === "visible";
  }));
  const laidOut = new Set(
    layout.nodeIndex.filter((_, i) => strings[layout.styles[i]![0]!] === "visible"),
  );

  for (const at of nodes.isClickable?.index ?? []) {
    if (!drawn.has(at) || ["HTML", "BODY", "LABEL"].includes(tag(at)!)) continue;
    // An icon's class, on the element or its first child, is often all that names it.
    const inner = [1, 2].map((step) => at + step).filter((next) => parentIndex[next] === at);
    const words = [at, ...inner].map(attributesOf);
    const name = NAMING.flatMap((key) => words.flatMap((each) => each[key] || []))[0];
    yield [backendNodeId[at]!, { role: "clickable", name: name?.slice(0, 100) ?? "" }];
  }

  const all = [...nodeName.keys()];
  const labels = new Map(
    all.filter((at) => tag(at) === "LABEL" && drawn.has(at)).map((
      at,
    ) => [attributesOf(at).for, at]),
  );
  const checked = new Set(nodes.inputChecked?.index);
  for (const at of all.filter((at) => tag(at) === "INPUT" && !laidOut.has(at))) {
    const { type = "", id, disabled } = attributesOf(at);
    if (!/^(checkbox|radio)$/i.test(type)) continue;
    let label = id && labels.get(id) || at;
    while (label >= 0 && tag(label) !== "LABEL") label = parentIndex[label]!;
    if (!drawn.has(label)) continue;
    const state = { checked: checked.has(at), disabled: disabled !== undefined };
    yield [backendNodeId[label]!, { role: type.toLowerCase(), ...state }];
  }
}

/** Finds the elements with a click handler, and the labels that stand for a hidden checkbox. */
export async function findUnmarked(page: Page): Promise<Marks> {
  const frames = page.frames() as unknown as { _id: string; client: CDPSession }[];
  const marks = new Map<string, Mark>();
  // A frame from another site is in another process.
  for (const client of new Set(frames.map((frame) => frame.client))) {
    const { documents, strings } = await client
      .send("DOMSnapshot.captureSnapshot", { computedStyles: ["visibility"] })
      // It has gone since.
      .catch(() => ({ documents: [], strings: [] }));
    for (const document of documents) {
      const frame = frames.find(({ _id }) => _id === strings[document.frameId]);
      if (!frame) continue;
      for (const [id, mark] of marksIn(document, strings)) {
        marks.set(`${documentOf(frame)} ${id}`, mark);
      }
    }
  }
  return (node) => marks.get(`${node.loaderId} ${node.backendNodeId}`);
}

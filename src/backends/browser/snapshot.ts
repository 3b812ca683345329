/** The accessibility tree as an outline: a line for each element that has something to say. */
import type { Node } from "./puppeteer.ts";
import type { Marks } from "./unmarked.ts";

const SKIPPED = new Set(["InlineTextBox", "LineBreak", "ListMarker"]);
/** Roles that only group others, unless they have a name. */
const WRAPPERS = new Set([
  ...["RootWebArea", "generic", "none", "LabelText", "MenuListPopup", "rowgroup"],
  ...["LayoutTable", "LayoutTableRow", "LayoutTableCell", "strong", "emphasis"],
]);
/** Their content is their value. */
const FIELDS = new Set(["textbox", "searchbox", "spinbutton"]);
const STATES = ["checked", "pressed", "selected", "expanded", "disabled", "required"] as const;

const isText = (node: Node): boolean => node.role === "StaticText";
const nameOf = (node: Node): string => (node.name ?? "").replace(/\s+/g, " ").trim();

const LONGEST_URL = 300;

/** Whether a node holds no more than a picture: an icon font's letters are private characters. */
const isWordless = (node: Node): boolean =>
  (isText(node) || SKIPPED.has(node.role)
    ? !/[\p{L}\p{N}]/u.test(nameOf(node))
    : WRAPPERS.has(node.role) || node.role === "image") && (node.children ?? []).every(isWordless);

/** Gives a control's role to the wrappers that act as one. Text has an address of its own. */
export function markControls(node: Node, marks: Marks): void {
  node.children?.forEach((child) => markControls(child, marks));
  const mark = WRAPPERS.has(node.role) && node.role !== "RootWebArea" ? marks(node) : undefined;
  if (!mark || (mark.role === "clickable" && !isWordless(node))) return;
  Object.assign(node, mark, nameOf(node) && { name: node.name });
}

/** The nodes that get a line, with wrappers replaced by what they hold. */
function shown(nodes: readonly Node[] = []): Node[] {
  return nodes.flatMap((node) => {
    if (SKIPPED.has(node.role) || (isText(node) && !nameOf(node))) return [];
    const speaks = node.role !== "RootWebArea" && (nameOf(node) || node.value);
    return WRAPPERS.has(node.role) && !speaks ? shown(node.children) : [node];
  });
}

/** The page's words are quoted, so they cannot pose as a line or an address. */
function describe(node: Node, name: string): string[] {
  const words = [isText(node) ? "text" : node.role.toLowerCase()];
  if (name) words.push(JSON.stringify(name));
  if (node.role === "heading" && node.level) words.push(`level=${node.level}`);
  if ((node.value ?? "") !== "") words.push(`value=${JSON.stringify(node.value)}`);
  if (node.role === "link" && node.url) {
    const key = node.url.length > LONGEST_URL ? "url_start" : "url";
    words.push(`${key}=${JSON.stringify(node.url.slice(0, LONGEST_URL))}`);
  }
  for (const state of STATES) {
    if (node[state]) words.push(node[state] === "mixed" ? `${state}=mixed` : state);
  }
  return words;
}

/** Each line is `role "name" state... ref=N`, indented under its parent. */
export function outline(root: Node | undefined, addressOf: (node: Node) => string): string {
  const lines: string[] = [];
  const visit = (node: Node, indent: string): void => {
    let children = FIELDS.has(node.role) ? [] : shown(node.children);
    let name = nameOf(node);
    if (children.every(isText)) {
      const text = children.map(nameOf).join(" ");
      name ||= text;
      if (name.replaceAll(" ", "") === text.replaceAll(" ", "")) children = [];
    }
    lines.push(indent + [...describe(node, name), addressOf(node)].join(" "));
    for (const child of children) visit(child, `${indent}  `);
  };
  for (const node of shown(root ? [root] : [])) visit(node, "");
  return lines.join("\n");
}

/** What every page of the console is built with. Text reaches the page only as text nodes. */
export const DOM: string = String.raw`
const $ = (selector) => document.querySelector(selector);
const HIDDEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;

/** Characters that could disguise a text become their codes, as they do on a terminal. */
const visible = (text) => String(text).replaceAll("\r\n", "\n")
  .replace(HIDDEN, (c) => "\\u{" + c.codePointAt(0).toString(16) + "}");

function nodesOf(children) {
  return children.flat(Infinity).filter((child) => child || child === 0)
    .map((child) => child instanceof Node ? child : visible(child));
}

/** An element: h("p.note", { id: "a", onclick() {} }, "text"). The attributes are optional. */
function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) node.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else node.setAttribute(key, value);
  }
  node.append(...nodesOf(children));
  return node;
}

/** Replaces what a node holds, unless it reads the same, so that focus and selection stay. */
function fill(node, ...children) {
  const fresh = h("div", ...children);
  if (fresh.textContent !== node.textContent) node.replaceChildren(...fresh.childNodes);
}

/** A list whose rows outlive each update. make(item) gives { node, update(item) }. */
function keyed(parent, keyOf, make) {
  const rows = new Map();
  return (items) => {
    const keys = new Set(items.map(keyOf));
    for (const [key, row] of rows) if (!keys.has(key)) row.node.remove(), rows.delete(key);
    items.forEach((item, at) => {
      const key = keyOf(item);
      if (!rows.has(key)) rows.set(key, make(item));
      const { node, update } = rows.get(key);
      if (parent.children[at] !== node) parent.insertBefore(node, parent.children[at] ?? null);
      update?.(item);
    });
  };
}

async function api(path, { method = "GET", body, token } = {}) {
  const headers = { "x-toolclad-console": "1" };
  if (token) headers.authorization = "Bearer " + token;
  if (body) headers["content-type"] = "application/json";
  const signal = AbortSignal.timeout(path.startsWith("ledger") ? 600000 : 15000);
  const response = await fetch("api/" + path, { method, headers, body: JSON.stringify(body), signal })
    .catch(() => Promise.reject(new Error("the server cannot be reached")));
  const data = await response.json().catch(() => undefined);
  if (response.ok && data) return data;
  const message = data?.error?.message ?? "the server answered HTTP " + response.status;
  throw Object.assign(new Error(message), { status: response.status });
}

const capital = (text) => text[0].toUpperCase() + text.slice(1);
const sentence = (text) => capital(text) + ".";
const counted = (count, noun) => count.toLocaleString() + " " + noun + (count === 1 ? "" : "s");

/** The server's clock, since a phone's may be wrong. */
const clock = { skew: 0, since: (time) => Date.now() + clock.skew - Date.parse(time) };

function span(ms) {
  const s = Math.max(0, Math.round(ms / 1000));
  if (s < 90) return s + " s";
  return s < 5400 ? Math.round(s / 60) + " min" : Math.round(s / 3600) + " h";
}

function when(time) {
  const style = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
  const text = new Date(time).toLocaleString([], { ...style, second: "2-digit", hourCycle: "h23" });
  return h("time", { datetime: time, title: time }, text);
}

const TONES = {
  good: ["success", "granted", "low"],
  busy: ["running", "unfinished", "delegation_preview"],
  warn: ["pending", "queued", "medium", "refused", "expired", "cancelled"],
};

function badge(word, label = word.replaceAll("_", " ")) {
  const tone = Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "bad";
  return h("span.badge." + tone, label);
}

const heading = (text) => h("h1", { tabindex: -1 }, text);
const empty = (title, hint) => h("div.empty", { hidden: "" }, h("strong", title), h("p", hint));
const callLink = (id, ...text) => h("a", { href: "#/ledger/" + encodeURIComponent(id) }, ...text);

/** The rest of a wrapped line is indented, so that it cannot pass for a line of its own. */
const linesOf = (value) =>
  typeof value === "string" ? value.split("\n").map((line) => h("p", line)) : [value];

function facts(rows) {
  return h("dl", rows.map(([label, value]) =>
    h(/^(Command|Request)$/.test(label) ? "div.lead" : "div", h("dt", label), h("dd", linesOf(value)))));
}

/** A box of output, which the keyboard can scroll. */
const outputBox = (label, text) =>
  h("pre.output", { tabindex: 0, role: "group", "aria-label": label }, text);

/** Runs what a button does, once at a time, and shows its failure in the given node. */
function action(problem, work) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    fill(problem);
    await work().catch((error) => fill(problem, sentence(error.message)));
    busy = false;
    refresh();
  };
}
`;

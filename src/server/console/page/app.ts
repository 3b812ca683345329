/** Chooses the page, and keeps it up to date. */
export const APP: string = String.raw`
const EVERY_MS = 1000;
const HIDDEN_EVERY_MS = 10000;

let cause = new URLSearchParams(location.search).get("problem");
let [page, shown, me, timer, round, fresh] = [undefined, "", {}, 0, 0, undefined];

history.replaceState(null, "",
  location.pathname + (location.hash || sessionStorage.getItem("page") || ""));
sessionStorage.removeItem("page");

function route() {
  const [, name = "waiting", id, query] =
    /^#\/(waiting|running|ledger)(?:\/([\w.-]+))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  return { name, id, query: new URLSearchParams(query) };
}

function pageFor() {
  const { name, id, query } = route();
  if (me.closed) return closedPage(me.closed);
  if (!me.name) return signInPage(me, cause);
  if (name === "running") return runningPage(me);
  if (name === "ledger") return id ? callPage(id) : ledgerPage(query);
  return id ? requestPage(id) : waitingPage();
}

function showFrame() {
  const wanted = JSON.stringify([me.name, me.role, me.closed]);
  if (wanted !== shown) {
    const first = !page;
    [page, shown] = [pageFor(), wanted];
    $("main").replaceChildren(page.node);
    if (!first) $("h1").focus();
  }
  $("nav").hidden = $(".account").hidden = !me.name;
  for (const link of $("nav").children) {
    link.setAttribute("aria-current", link.hash === "#/" + route().name && "page");
  }
  fill($("#who"), me.name, me.role === "reader" && " (reader)");
  fill($("#waiting"), me.waiting || "");
  fill($("#running"), me.running || "");
  document.title = (me.waiting ? "(" + me.waiting + ") " : "") + page.title + " · toolclad";
}

async function refresh() {
  clearTimeout(timer);
  const [mine, began] = [++round, Date.now()];
  let trouble;
  try {
    const now = await api("me").catch((error) =>
      error.status === 404 ? { closed: error.message } : Promise.reject(error));
    if (mine !== round) return;
    if (now.name) cause = "ended";
    if (now.waiting > me.waiting) fill($("#news"), counted(now.waiting, "request") + " waiting.");
    [me, clock.skew] = [now, now.now - Date.now() || 0];
    showFrame();
    await page.update?.();
    fresh = new Date().toISOString();
  } catch (error) {
    trouble = [sentence(error.message), fresh && [" What you see is from ", when(fresh), "."],
      " Trying again…"];
  }
  if (mine !== round) return;
  fill($("#trouble"), trouble);
  // A large ledger is slow to read, and an open page must not keep the server at it.
  const rest = Math.min(60000, trouble ? 2000 : 4 * (Date.now() - began));
  timer = setTimeout(refresh, Math.max(rest, document.hidden ? HIDDEN_EVERY_MS : EVERY_MS));
}

addEventListener("hashchange", () => {
  shown = "";
  if (page) showFrame();
  refresh();
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
$("#leave").addEventListener("click", action($("#trouble"), async () => {
  await api("me", { method: "DELETE" });
  cause = undefined;
}));
refresh();
`;

/** The requests that wait, and one request by itself. */
export const WAITING: string = String.raw`
/** The server's description, as [label, value]. Only a label ever starts a line of it. */
function planRows(description) {
  return description.split(/\n(?! )/).map((field) => {
    const [, label, value] = /^([^:]*):([^]*)/.exec(field);
    const shown = value.startsWith("\n") ? value.replaceAll("\n  ", "\n").slice(1)
      : field.slice(Math.max(13, label.length + 1));
    return [label, shown];
  });
}

function requestCard(first) {
  const { id, plan } = first;
  const rows = planRows(first.description);
  const inHeading = ["Caller", "Tool", "Risk tier"];
  const [caller, tool] = inHeading.map((label) => rows.find((row) => row[0] === label)[1]);
  const hosts = Object.keys(plan.hosts ?? {});
  const [timing, tally, note] = [h("p.quiet"), h("ul.answers"), h("p.outcome", { tabindex: -1 })];
  const problem = h("p.problem", { role: "alert" });
  const reason = h("input", { id: "reason-" + id, maxlength: 1000, autocomplete: "off" });
  const answer = (verb) => action(problem, async () => {
    update(await api("approvals/" + id + "/" + verb, { method: "POST", body: { reason: reason.value } }));
    reason.value = "";
    note.focus();
  });
  const about = { "aria-describedby": "title-" + id };
  const approve = h("button.primary", { ...about, onclick: answer("grant") }, "Approve");
  // A request that has only just appeared has not been read: the click was meant for another.
  approve.disabled = true;
  setTimeout(() => approve.disabled = false, 1000);
  const deny = h("button.danger", { ...about, onclick: answer("deny") }, "Deny");
  // Not a form, so that Enter in the reason answers nothing.
  const controls = h("div.controls",
    h("div.field", h("label", { for: reason.id }, "Reason (optional)"), reason), deny, approve);
  const footer = h("div.foot", tally, note, controls, problem);
  const node = h("article.card.request", { "aria-labelledby": "title-" + id },
    h("div.head",
      h("h2", { id: "title-" + id }, tool),
      badge(plan.risk_tier, plan.risk_tier + " risk"),
      h("a.id", { href: "#/waiting/" + id }, id)),
    h("p.quiet", h("strong", caller), " asks to run this ",
      h("strong", hosts.length ? "on " + hosts.join(", ") : "from this server"), "."),
    timing,
    facts(rows.filter(([label]) => !inHeading.includes(label))
      .sort((a, b) => (a[0] === "Reason") - (b[0] === "Reason"))
      .map(([label, value]) => [label === "Reason" ? "Why it waits" : label, value])),
    footer);

  let settled = false;
  function update(request) {
    const { state, answers, required, cannot_grant, cannot_deny } = request;
    // An update that set out before the answer may arrive after it.
    if (settled) return;
    settled = state !== "pending";
    // The card keeps its height, so that another's buttons never slide under a finger.
    if (settled) footer.style.minHeight = footer.offsetHeight + "px";
    node.dataset.state = state;
    fill(timing, settled ? ["Asked ", when(request.requested_at), "."]
      : "Asked " + span(clock.since(request.requested_at)) + " ago, expires in " +
        span(-clock.since(request.expires_at)) + ".");
    fill(tally, answers.map(({ outcome, by, reason }) =>
      h("li", outcome === "granted" ? "Approved by " : "Denied by ", h("strong", by),
        reason && ": " + reason)));
    fill(note, settled
      ? [badge(state), state === "granted" ? " The call goes ahead. " : " The call did not run. ",
        callLink(request.scan_id, "See it in the ledger")]
      : [required > 1 && answers.length + " of " + required + " approvals. ",
        cannot_grant && sentence(cannot_grant)]);
    approve.hidden = !!cannot_grant;
    controls.hidden = !!cannot_deny;
  }
  return { node, update };
}

function waitingPage() {
  const [cards, past] = [h("div.cards"), h("ul.card.past")];
  const nothing = empty("Nothing is waiting", "A call that needs approval appears here by itself.");
  const history = h("section", { hidden: "" }, h("h2", "Answered lately"), past);
  const showCards = keyed(cards, ({ id }) => id, requestCard);
  const showPast = keyed(past, ({ id }) => id, (request) => ({
    node: h("li", badge(request.state),
      h("a", { href: "#/waiting/" + request.id }, request.tool),
      h("span.quiet", "for ", request.principal,
        request.answers.length > 0 && ", " + request.outcome),
      when(request.ended_at)),
  }));
  /** A request that was seen here stays in its place, with its outcome, until a new lot begins. */
  const seen = new Map();
  return {
    title: "Waiting",
    node: h("div", heading("Waiting for approval"), nothing, cards, history),
    async update() {
      const { approvals, answered } = await api("approvals");
      const idle = [...seen.values()].every(({ state }) => state !== "pending");
      if (idle && approvals.some(({ id }) => !seen.has(id))) seen.clear();
      for (const [id, request] of seen) {
        if (request.state !== "pending" || approvals.some((other) => other.id === id)) continue;
        await api("approvals/" + id).then((last) => seen.set(id, last), (error) => {
          if (error.status !== 404) throw error;
          seen.delete(id);
        });
      }
      for (const request of approvals) seen.set(request.id, request);
      const earlier = answered.filter(({ id }) => !seen.has(id));
      showCards([...seen.values()]);
      showPast(earlier);
      nothing.hidden = seen.size > 0;
      history.hidden = earlier.length === 0;
    },
  };
}

function requestPage(id) {
  const cards = h("div.cards");
  const missing = empty("There is no such request",
    "It was answered long ago, or the server has restarted. The ledger has what became of its call.");
  const show = keyed(cards, ({ id }) => id, requestCard);
  return {
    title: "Request",
    node: h("div", h("a.back", { href: "#/waiting" }, "All requests"),
      heading("Approval request"), missing, cards),
    async update() {
      const request = await api("approvals/" + id).catch(unlessMissing);
      show(request ? [request] : []);
      missing.hidden = !!request;
    },
  };
}

function unlessMissing(error) {
  if (error.status !== 404) throw error;
}
`;

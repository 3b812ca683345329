import { CALL_STATUSES } from "../../../evidence/calls.ts";

export const LEDGER: string = String.raw`
const STATUSES = ${JSON.stringify(CALL_STATUSES)};
const AGES = [["1h", "Last hour"], ["1d", "Last day"], ["7d", "Last week"], ["30d", "Last 30 days"]];
const COLUMNS = ["Tool", "Status", "Time", "Caller", "Approved by", "Where"];

function chainNote({ verifies, fault, records, outputs, chains, warnings = [] }) {
  if (!verifies) return h("p.chain.bad", h("strong", "The ledger does not verify: "), fault + ".");
  const verdict = chains > 1 ? "All " + chains + " chains verify: " : "The chain verifies: ";
  return h("p.chain.good", h("strong", verdict), counted(records, "record"),
    outputs !== undefined && " and " + counted(outputs, "stored output"),
    outputs !== undefined && chains > 1 && " on this replica", ".",
    warnings.map((warning) => " Note on " + warning + "."));
}

function callRow(first) {
  const { scan_id, tool, time, principal, approver, host, hosts } = first;
  const status = h("span");
  const cells = [callLink(scan_id, tool), status, when(time), principal, approver,
    host ?? hosts?.join(", ")];
  return {
    node: h("tr", cells.map((cell, at) => h("td", { "data-label": COLUMNS[at] }, cell))),
    update: (call) => fill(status, badge(call.status)),
  };
}

/** The filters are in the address, so that a view can be shared and Back returns to it. */
function filterForm(query, apply) {
  const field = (name, label, options) => {
    const attributes = { id: "filter-" + name, name };
    const control = options
      ? h("select", attributes, options.map(([value, text]) => h("option", { value }, text)))
      : h("input", { ...attributes, autocapitalize: "off", spellcheck: false });
    control.value = query.get(name) ?? "";
    return h("div.field", h("label", { for: attributes.id }, label), control);
  };
  const submit = (event) => {
    event.preventDefault();
    for (const [name, value] of new FormData(form)) {
      if (value.trim()) query.set(name, value.trim());
      else query.delete(name);
    }
    apply();
  };
  const form = h("form.filters", { onsubmit: submit, onchange: submit, "aria-label": "Filters" },
    field("tool", "Tool"), field("principal", "Caller"), field("host", "Host"),
    field("status", "Status", [["", "Any"], ...STATUSES.map((s) => [s, s.replaceAll("_", " ")])]),
    field("since", "Time", [["", "Any"], ...AGES]),
    h("button", "Filter"));
  return form;
}

function ledgerPage(query) {
  const [chain, body, count] = [h("div", { role: "status" }), h("tbody"), h("span.quiet")];
  const problem = h("p.problem", { role: "alert" });
  const nothing = empty("No call matches", "A filter takes a whole name, such as systemd.restart.");
  const blank = empty("The ledger is empty", "Each call is recorded here, whether or not it ran.");
  const table = h("table.card", { hidden: "" }, h("caption.unseen", "Calls, newest first"),
    h("thead", h("tr", COLUMNS.map((name) => h("th", { scope: "col" }, name)))), body);
  const show = keyed(body, ({ chain = "", seq }) => chain + ":" + seq, callRow);
  const apply = () => {
    history.replaceState(null, "", "#/ledger" + (String(query) && "?" + query));
    refresh();
  };
  let checked;
  const verify = h("button", {
    hidden: "",
    onclick: action(problem, async () => {
      fill(verify, "Checking…");
      checked = await api("ledger/verify").finally(() => fill(verify, "Check outputs too"));
    }),
  }, "Check outputs too");
  const more = h("button", {
    hidden: "",
    onclick: () => (query.set("limit", Math.min(1000, body.children.length * 2)), apply()),
  }, "Show more");
  return {
    title: "Ledger",
    node: h("div", heading("Ledger"), h("div.verdict", chain, verify), problem,
      filterForm(query, apply), nothing, blank, table, h("p.more", count, more)),
    async update() {
      const asked = String(query);
      const found = await api("ledger?" + asked);
      if (asked !== String(query)) return;
      const { calls, total } = found;
      // A fault in an output stays in view, though the chain alone would not show it.
      const stands = checked && (!checked.verifies || checked.head === found.chain.head);
      const isBlank = found.chain.verifies && found.chain.records === 0;
      fill(chain, !isBlank && chainNote(stands && found.chain.verifies ? checked : found.chain));
      fill(count, total > 0 &&
        (total > calls.length ? "The newest " + calls.length + " of " : "") + counted(total, "call"));
      show(calls);
      table.hidden = total === 0;
      verify.hidden = isBlank;
      blank.hidden = !isBlank;
      nothing.hidden = isBlank || total > 0;
      more.hidden = calls.length >= Math.min(total, 1000);
    },
  };
}
`;

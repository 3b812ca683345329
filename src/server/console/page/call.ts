/** One call of the ledger. */
export const CALL: string = String.raw`
const FILE_NAMES = { output: "Output", stderr: "Standard error", args: "Large arguments" };

const textOf = (value) => typeof value === "string" ? value : JSON.stringify(value);
const pairsOf = (table = {}) =>
  Object.entries(table).map(([name, value]) => name + " = " + JSON.stringify(value)).join("\n");

function storedFile({ what, text, size, cut, gone, binary, elsewhere }) {
  const note = gone ? "It is no longer stored."
    : elsewhere ? "It was stored in " + elsewhere + "."
    : binary ? "It is not text (" + counted(size, "byte") + ")."
    : size === 0 ? "It is empty."
    : cut && "This is the start of " + counted(size, "byte") + ".";
  return [h("h3", FILE_NAMES[what]), text && outputBox(FILE_NAMES[what], text), note && h("p.quiet", note)];
}

function callDetails(call) {
  const all = Object.assign({}, ...call.records);
  const rows = [
    ["Command", all.command],
    ["Refused", all.message && all.message + " (" + all.code + ")"],
    ["Caller", call.principal],
    ["Approved by", call.approver],
    ["Cancelled by", all.cancelled_by],
    ["Time", when(call.time)],
    ["Where", call.host ?? call.hosts?.join(", ")],
    ["Replica", call.replica],
    ["Part of", call.parent && callLink(call.parent, call.parent)],
    ["Arguments", pairsOf(all.args)],
    ["Policies", all.policies?.join(", ")],
    ["Confinement", pairsOf(all.confinement)],
    ["Blocked", all.blocked?.join(", ")],
    ["Exit code", all.exit_code],
    ["HTTP status", all.http_status],
    ["Duration", all.duration_ms === undefined ? "" : all.duration_ms.toLocaleString() + " ms"],
  ];
  return h("article.card",
    h("div.head", h("h2", call.tool), badge(call.status), h("span.id", call.scan_id)),
    facts(rows.filter(([, value]) => value || value === 0)),
    call.files.map(storedFile),
    call.records.map((record) => h("details",
      h("summary", "Record " + record.seq + ": " + record.kind),
      facts(Object.entries(record).map(([key, value]) => [key, textOf(value)])))));
}

function callPage(id) {
  const [chain, details] = [h("div.verdict"), h("div")];
  const missing = empty("No such call is recorded",
    "It has yet to start, or it has been pruned from the ledger.");
  let ended = false;
  return {
    title: "Call",
    node: h("div", h("a.back", { href: "#/ledger" }, "All calls"), heading("Call"),
      chain, missing, details),
    async update() {
      if (ended) return;
      const call = await api("ledger/" + id).catch(unlessMissing);
      missing.hidden = !!call;
      ended = call && call.status !== "unfinished";
      fill(chain, call && chainNote(call.chain));
      fill(details, call && callDetails(call));
    },
  };
}
`;

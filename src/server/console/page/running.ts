export const RUNNING: string = String.raw`
/** Each stream of each host, as [label, text]. */
function streamsOf(output = {}) {
  const places = output.hosts ? Object.entries(output.hosts) : [["", output]];
  return places.flatMap(([host, streams]) =>
    Object.entries(streams).map(([name, text]) => [host ? name + " on " + host : name, text]));
}

function streamBox([label]) {
  const box = outputBox(label);
  return {
    node: h("div", h("h3", label), box),
    update([, text]) {
      const following = box.scrollHeight - box.scrollTop - box.clientHeight < 24;
      fill(box, text);
      if (following) box.scrollTop = box.scrollHeight;
    },
  };
}

function runningCard({ id, tool }, role) {
  const [status, about, plan, streams] = [h("span"), h("p.quiet"), h("div"), h("div")];
  const [silent, problem] = [h("p.quiet"), h("p.problem", { role: "alert" })];
  const showStreams = keyed(streams, ([label]) => label, streamBox);
  const ask = (asking) => () => {
    [cancel.hidden, confirm.hidden] = [asking, !asking];
    (asking ? keep : cancel).focus();
  };
  const stop = action(problem, async () => {
    await api("calls/" + id + "/cancel", { method: "POST" });
    fill($("#news"), tool + " was cancelled.");
    $("h1").focus();
  });
  const cancel = h("button.danger", { onclick: ask(true), "aria-describedby": "title-" + id }, "Cancel");
  const keep = h("button", { onclick: ask(false) }, "Let it run");
  const confirm = h("div.controls", { hidden: "" },
    h("p.field", "What it has done so far is not undone."), keep,
    h("button.danger", { onclick: stop }, "Cancel the call"));
  const [timing, link] = [h("span"), h("span")];
  const who = h("span");
  about.append(who, timing, link);
  return {
    node: h("article.card", { "aria-labelledby": "title-" + id },
      h("div.head", h("h2", { id: "title-" + id }, tool), status),
      about, plan, streams, silent,
      role === "approver" && h("div.foot", h("div.controls", cancel), confirm, problem)),
    update(call) {
      const output = streamsOf(call.output_so_far);
      fill(status, badge(call.status));
      fill(who, "For ", h("strong", call.principal),
        call.hosts.length > 0 && [" on ", h("strong", call.hosts.join(", "))], ". ");
      fill(timing, "Called " + span(clock.since(call.started_at)) + " ago. ");
      fill(link, call.scan_id && callLink(call.scan_id, "Details"));
      fill(plan, call.command && facts([["Command", call.command]]));
      fill(silent, output.length === 0 &&
        (call.status === "queued" ? "It waits for its turn." : "No output yet."));
      showStreams(output);
    },
  };
}

function runningPage({ role }) {
  const cards = h("div.cards");
  const nothing = empty("Nothing is running", "Calls that have ended are in the ledger.");
  const partial = h("p.problem", { role: "status" });
  const show = keyed(cards, ({ id }) => id, (call) => runningCard(call, role));
  return {
    title: "Running",
    node: h("div", heading("Running calls"), partial, nothing, cards),
    async update() {
      const { calls, silent_replicas } = await api("calls");
      fill(partial, silent_replicas > 0 && "A replica did not answer, so its calls are not shown.");
      show(calls);
      nothing.hidden = calls.length > 0;
    },
  };
}
`;

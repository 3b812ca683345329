import assert from "node:assert/strict";
import { LOGIN, PASSWORD, site } from "./site.ts";
import { addressOf, browserTest, openWeb } from "./support.ts";

const FORM = `<title>Form</title><h1>Order</h1>
  <form action="/sent"><input name="submit" id="item" value="old" aria-label="Item">
  <input name="day" type="date"><textarea name="note"></textarea>
  <select name="size"><option>S<option>L</select><input name="gift" type="checkbox">
  <input id="hidden" hidden><button name="go" value="1">Send</button><button disabled>No</button>
  </form><ul><li>one<li>two</ul><iframe src="/inner"></iframe><div style="height:3000px"></div>
  <p id="end">end</p>`;

browserTest("every command works on a page", async (t) => {
  await using server = site({
    ...LOGIN,
    "/": FORM,
    "/inner": `<button onclick="this.textContent='Pressed'">Inner</button>`,
    "/late": `<button onclick="setTimeout(() => this.outerHTML = '<p id=late>here', 400)">Go`,
    "/opener": `<title>Opener</title><a href="/popup" target="_blank">Open</a>`,
    "/popup": `<title>Popup</title><script>alert("hello")</script>`,
    "/ask": `<button onclick="document.title = confirm('Sure?') + ' ' + prompt('Name?')">Ask`,
    "/missing": () => new Response("gone", { status: 404 }),
  });
  await using web = await openWeb({ browser: `extract_mode = "text"` });
  const open = (path: string) => web.ok("navigate", { url: server.origin + path });

  await t.step("navigate reports the page and its HTTP status", async () => {
    const url = `${server.origin}/?a=1&b=2`;
    assert.deepEqual(await open("/?a=1&b=2"), {
      url,
      title: "Form",
      blocked: [],
      http_status: 200,
    });
    assert.equal((await open("/missing")).http_status, 404);
  });

  await t.step("a snapshot's addresses work, in frames too, until the page is left", async () => {
    await open("/");
    const { snapshot } = await web.ok("snapshot");
    assert.match(snapshot, /^heading "Order" level=1 ref=\d+\nform ref=\d+\n {2}textbox "Item" /);
    assert.equal((await web.ok("snapshot")).snapshot, snapshot);
    const selector = addressOf(snapshot, `button "Inner"`);
    await web.ok("click", { selector });
    assert.equal((await web.ok("snapshot", { selector })).snapshot, `button "Pressed" ${selector}`);
    await open("/");
    await web.ok("snapshot");
    assert.match(await web.error("click", { selector }), /take a new snapshot/);
  });

  await t.step("text reaches the form as data, and a line feed does not submit it", async () => {
    await open("/");
    const note = `"); document.title = \`x\`; //\n\t</textarea> \${1} é😀`;
    await web.ok("type_text", { selector: "#item", text: "new\n" });
    await web.ok("type_text", { selector: "textarea", text: note });
    await web.ok("type_text", { selector: "[name=day]", text: "2030-01-31" });
    await web.ok("click", { selector: "option:last-child" });
    assert.equal((await web.ok("click", { selector: "[name=gift]" })).title, "Form");
    assert.ok(!server.paths.includes("/sent"));
    const { url } = await web.ok("submit_form", { selector: "[name=go]" });
    assert.deepEqual(Object.fromEntries(new URL(url).searchParams), {
      submit: "new",
      day: "2030-01-31",
      note: note.replace("\n", "\r\n"),
      size: "L",
      gift: "on",
      go: "1",
    });
    assert.equal((await web.ok("go_back")).title, "Form");
  });

  await t.step("a command that cannot be done says why", async () => {
    const cases = [
      ["click", { selector: "#nothing" }, /no element matches '#nothing'/],
      ["click", { selector: `'); document.title = ('x` }, /not a valid CSS selector/],
      ["wait_for", { selector: "a[[" }, /not a valid CSS selector/],
      ["click", { selector: ":disabled" }, /is disabled/],
      ["click", { selector: "#hidden" }, /is not visible/],
      ["type_text", { selector: "h1", text: "x" }, /not a field/],
      ["type_text", { selector: "#hidden", text: "x" }, /cannot take the focus/],
      ["type_text", { selector: "[name=day]", text: "soon" }, /needs a date/],
      ["submit_form", { selector: "h1" }, /not in a form/],
      ["execute_js", { expression: "nothing()" }, /nothing is not defined/],
    ] as const;
    for (const [command, args, why] of cases) assert.match(await web.error(command, args), why);
    await open("/login");
    assert.match(await web.error("submit_form", { selector: "form" }), /not submitted: user: /);
  });

  await t.step("the page can be read as text, HTML, an image and timings", async () => {
    await open("/");
    assert.deepEqual((await web.ok("extract", { selector: "li" })).items, ["one", "two"]);
    assert.match((await web.ok("extract")).items[0], /^Order\n/);
    assert.deepEqual((await web.ok("extract_html", { selector: "h1" })).items, ["<h1>Order</h1>"]);
    const height = async (args) => {
      const { image } = await web.ok("screenshot", args);
      assert.equal(image.mime_type, "image/png");
      const bytes = Uint8Array.from(atob(image.data), (c) => c.charCodeAt(0));
      return new DataView(bytes.buffer).getUint32(20);
    };
    assert.equal(await height({}), 800);
    assert.ok(await height({ full_page: true }) > 3000);
    assert.ok(await height({ selector: "h1" }) < 100);
    const { requests } = await web.ok("network_timing");
    assert.deepEqual(
      requests.slice(0, 2).map(({ url, type, http_status }) => [url, type, http_status]),
      [[`${server.origin}/`, "navigation", 200], [`${server.origin}/inner`, "iframe", 200]],
    );
  });

  await t.step("scroll, wait_for and execute_js", async () => {
    assert.equal((await web.ok("scroll")).scroll_y, 800);
    assert.equal((await web.ok("scroll", { direction: "bottom" })).at_bottom, true);
    assert.equal((await web.ok("scroll", { direction: "top" })).scroll_y, 0);
    assert.ok((await web.ok("scroll", { selector: "#end" })).scroll_y > 2000);
    await open("/late");
    await web.ok("click", { selector: "button" });
    await web.ok("wait_for", { selector: "#late" });
    await web.ok("wait_for", { selector: "button", state: "hidden" });
    const expression = "Promise.resolve({ text: late.textContent })";
    assert.deepEqual((await web.ok("execute_js", { expression })).value, { text: "here" });
  });

  await t.step("dialogs are answered and reported", async () => {
    await open("/ask");
    const declined = await web.ok("click", { selector: "button" });
    assert.equal(declined.title, "false null");
    assert.deepEqual(declined.dialogs[0], { type: "confirm", message: "Sure?", accepted: false });
    assert.equal((await web.ok("click", { selector: "button", confirm: true })).title, "true null");
  });

  await t.step("a popup is the active tab until go_back closes it", async () => {
    await open("/opener");
    const popup = await web.ok("click", { selector: "a" });
    assert.deepEqual([popup.title, popup.dialogs[0].message], ["Popup", "hello"]);
    const { tabs } = await web.ok("list_tabs");
    assert.deepEqual(tabs.map((tab) => [tab.title, tab.active]), [
      ["Opener", false],
      ["Popup", true],
    ]);
    const back = await web.call("go_back");
    assert.deepEqual([back.page_state.title, back.page_state.tab_count], ["Opener", 1]);
  });

  await t.step("page state follows a login, which another caller does not share", async () => {
    const state = (path: string, title: string, signedIn: boolean) => ({
      url: server.origin + path,
      domain: "127.0.0.1",
      title,
      is_authenticated: signedIn,
      has_forms: !signedIn,
      tab_count: 1,
    });
    await open("/account");
    await web.ok("type_text", { selector: "[name=user]", text: "operator" });
    await web.ok("type_text", { selector: "[name=password]", text: PASSWORD });
    const mine = await web.call("submit_form", { selector: "form" });
    assert.deepEqual(mine.page_state, state("/account", "Account", true));
    const url = `${server.origin}/account`;
    const theirs = await web.call("navigate", { url }, { principal: "other" });
    assert.deepEqual(theirs.page_state, state("/login", "Sign in", false));
    assert.notEqual(theirs.session_id, mine.session_id);
  });
});

browserTest("results fit max_bytes, and sensitive text stays out of later ones", async () => {
  await using server = site({ "/": `<input><p>${'é"word '.repeat(5000)}` });
  await using web = await openWeb({
    output: "max_bytes = 3000",
    extra: `[browser.commands.type_text.args.text]
      type = "literal_text"
      required = true
      sensitive = true`,
  });
  await web.ok("navigate", { url: server.origin });
  await web.ok("type_text", { selector: "input", text: "swordfish" });
  const envelope = await web.call("snapshot");
  assert.deepEqual(
    [envelope.status, envelope.output_truncated, envelope.redacted],
    ["success", true, true],
  );
  assert.match(envelope.results.snapshot, /^textbox value="\[redacted\]" ref=1\nparagraph "é/);
  assert.ok(new TextEncoder().encode(JSON.stringify(envelope.results)).length <= 3000);
  assert.match((await web.ok("extract")).items[0], /^textbox /);
  assert.match(await web.error("screenshot"), /does not fit in \[output\] max_bytes \(3000\)/);
});

browserTest("Cedar decides by the page, and the page may not move afterwards", async () => {
  const moved = Promise.withResolvers<void>();
  await using other = site({ "/": "<p id=there>Moved" }, "127.0.0.2");
  await using server = site({
    "/": `<script>fetch("/signal").then(() => location = "${other.origin}")</script>`,
    "/signal": () => moved.promise.then(() => new Response()),
  });
  const policy = `permit (principal, action, resource);
    forbid (principal, action, resource)
    when { context has page && context.page has domain && context.page.domain == "127.0.0.2" };
    forbid (principal, action, resource)
    when { context has page && context.page has url && context.page.url == "about:blank" };`;
  await using web = await openWeb({ scope: `allowed_domains = ["127.0.0.1", "127.0.0.2"]` }, {
    files: { "policies/web.cedar": policy },
  });
  await web.ok("navigate", { url: server.origin });
  // A caller with no browser has no page, not a blank one.
  const newcomer = await web.call("extract", {}, { dryRun: true, principal: "other" });
  assert.equal(newcomer.authorization.decision, "allow");
  // The second call is judged at once, and then waits in the browser's queue behind the first.
  const judged = () => web.call("extract", {}, { dryRun: true });
  const first = web.call("wait_for", { selector: "#there" });
  await judged();
  const late = web.call("extract");
  await judged();
  moved.resolve();
  await first;
  assert.match((await late).error, /moved from '127.0.0.1' to '127.0.0.2'/);
  await assert.rejects(web.call("extract"), { code: "policy_denied" });
});

browserTest("an action does what it was asked, or says why not", async () => {
  await using server = site({
    "/": `<button id=under>Save</button><div id=veil style="position:fixed;inset:0 0 80%"></div>
      <div style="height:3000px"></div>
      <label style="position:relative"><input type=checkbox id=box>
      <b style="position:absolute;inset:0"></b></label>
      <input id=count type=number><input id=code maxlength=3>
      <form id=strict><fieldset><input name=who required></fieldset></form>
      <form id=plain action=/sent><button name=go value=1>Send</button></form>`,
    "/empty": () => new Response(null, { status: 500 }),
  });
  await using web = await openWeb();
  await web.ok("navigate", { url: server.origin });
  assert.match(await web.error("click", { selector: "#under" }), /covered by <div id=veil>/);
  await web.ok("click", { selector: "#box" });
  assert.equal((await web.ok("execute_js", { expression: "box.checked" })).value, true);
  assert.match(await web.error("type_text", { selector: "#count", text: "abc" }), /only a number/);
  assert.match(await web.error("type_text", { selector: "#code", text: "abcd" }), /maxlength/);
  assert.match(await web.error("submit_form", { selector: "#strict" }), /submitted: who: \w/);
  assert.match((await web.ok("submit_form", { selector: "#plain" })).url, /sent\?go=1$/);
  assert.match(await web.error("navigate", { url: `${server.origin}/empty` }), /HTTP 500/);
});

browserTest("short sensitive text leaves the keys and counts of later results whole", async () => {
  await using server = site({ "/": `<title>Home</title><input><p>it` });
  const extra = `[browser.commands.type_text.args.text]\ntype = "literal_text"\nsensitive = true`;
  await using web = await openWeb({ extra, browser: `extract_mode = "text"` });
  await web.ok("navigate", { url: server.origin });
  for (const text of ["it", "1"]) await web.ok("type_text", { selector: "input", text });
  const { results, page_state } = await web.call("extract", { selector: "p" });
  assert.deepEqual([results.title, results.count, results.items], ["Home", 1, ["[redacted]"]]);
  assert.deepEqual([page_state.title, page_state.tab_count], ["Home", 1]);
});

import assert from "node:assert/strict";
import { site } from "./site.ts";
import { addressOf, browserTest, openWeb } from "./support.ts";

const TALL = `<div style="height:3000px">Top</div><p id=end style="margin:0;height:20px">End`;
const box = (id: string, style: string) =>
  `<div id=${id} style="overflow:auto;${style}">${TALL}</div>`;
const HIDDEN = {
  none: "display:none",
  invisible: "visibility:hidden",
  clear: "opacity:0;width:0;height:0;position:absolute",
  clipped: "position:absolute;width:1px;height:1px;clip:rect(0,0,0,0)",
  away: "position:absolute;left:-9999px",
  behind: "position:absolute;z-index:-1;opacity:0;pointer-events:none",
};
const ICONS = `<style>div{width:24px;height:24px} .fa-pen:before{content:"\\f304"}</style>
<div id=trash onclick="document.title='trash'"><svg width=24 height=24><path d="M0 0h24v24z"/></svg></div>
<div class="close" style="background:red"></div>
<div><i class="fa-pen"></i></div>
<div title="Share" onclick="document.title='share'"></div>
<div id=idle style="background:blue"></div>
<div id=gone style="visibility:hidden" onclick="0"></div>
<div id=worded onclick="0">Go</div>
<script>
  document.querySelector(".close").addEventListener("click", () => document.title = "close");
  document.querySelector("i").parentNode.onclick = () => document.title = "pen";
</script>`;

const PAGES = {
  "/app": `<body style="display:flex;height:100vh">${box("menu", "width:200px")}${
    box("main", "flex:1")
  }`,
  "/framed": `<body style="margin:0"><iframe src="/app" style="width:99%;height:700px"></iframe>`,
  "/chat":
    `<div style="height:500px;overflow:auto;display:flex;flex-direction:column-reverse"><div>${TALL}`,
  "/short": "<p>Short",
  "/boxes":
    Object.entries(HIDDEN).map(([id, style]) =>
      `<p><input type=checkbox id=${id} style="${style}"><label for=${id}>Box ${id}</label>`
    ).join("") +
    `<p><label><input type=radio id=terms hidden>I <a href="/short">accept the terms</a>!</label>
    <p><label><input type=checkbox id=off hidden disabled>Off</label><input type=checkbox id=bare hidden>`,
  "/icons": ICONS,
  "/icons-framed": `<iframe src="/icons" height=400></iframe>`,
  "/latin": () =>
    new Response(Uint8Array.from("<meta charset=latin1><p>caf\xe9", (c) => c.charCodeAt(0)), {
      headers: { "content-type": "text/html" },
    }),
  "/waiting": `<script>fetch("/never")</script>`,
  "/never": () => new Response(new ReadableStream()),
  "/many": `<a href="/${"x".repeat(400)}">Long</a>` +
    Array.from({ length: 260 }, (_, i) => `<script src="/empty?${i}"></script>`).join(""),
  "/empty": () => new Response(""),
};

browserTest("the browser does what a person would, and says what it cannot know", async (t) => {
  await using server = site(PAGES);
  await using six = site(PAGES, "::1");
  await using web = await openWeb(
    { scope: `allowed_domains = ["127.0.0.1", "::1"]`, browser: `extract_mode = "text"` },
    { files: { "scope/scope.toml": `[scope]\nallow_internal = ["127.0.0.0/8", "::1/128"]` } },
  );
  const open = (path: string) => web.call("navigate", { url: server.origin + path });
  const js = async (expression: string) => (await web.ok("execute_js", { expression })).value;
  const scroll = async (args = {}) => {
    const { scroll_y, page_height, at_bottom } = await web.ok("scroll", args);
    return [scroll_y, page_height, at_bottom];
  };
  const snapshot = async () => (await web.ok("snapshot")).snapshot;

  await t.step("a page that scrolls in an inner box", async () => {
    await open("/app");
    assert.deepEqual(await scroll(), [800, 3020, false]);
    assert.deepEqual(await scroll({ direction: "bottom" }), [2220, 3020, true]);
    assert.deepEqual(await js("[menu.scrollTop, main.scrollTop]"), [0, 2220]);
    assert.deepEqual(await scroll({ selector: "#menu" }), [800, 3020, false]);
    assert.deepEqual(await scroll({ selector: "#menu p" }), [2220, 3020, true]);
    await open("/framed");
    assert.deepEqual(await scroll(), [700, 3020, false]);
    await open("/chat");
    assert.deepEqual(await scroll({ direction: "up" }), [2020, 3020, false]);
    await open("/short");
    assert.deepEqual(await scroll(), [0, 800, true]);
  });

  await t.step("a checkbox hidden behind its label", async () => {
    await open("/boxes");
    for (const id of [...Object.keys(HIDDEN), "terms"]) {
      await web.ok("click", { selector: `#${id}` });
    }
    assert.equal(await js(`document.querySelectorAll(":checked").length`), 7);
    const lines = await snapshot();
    for (const id of Object.keys(HIDDEN)) {
      await web.ok("click", { selector: addressOf(lines, `checkbox "Box ${id}" checked`) });
    }
    assert.deepEqual(await js(`[...document.querySelectorAll(":checked")].map((e) => e.id)`), [
      "terms",
    ]);
    assert.match(
      await web.error("click", { selector: addressOf(lines, `checkbox "Off" disabled`) }),
      /is disabled/,
    );
    assert.match(await web.error("click", { selector: "#bare" }), /is not visible/);
  });

  await t.step("a div with a click handler and only an icon", async () => {
    await open("/icons");
    const lines = await snapshot();
    const titles = { trash: "trash", close: "close", "fa-pen": "pen", Share: "share" };
    for (const [name, title] of Object.entries(titles)) {
      const selector = addressOf(lines, `clickable "${name}"`);
      assert.equal((await web.ok("click", { selector })).title, title);
    }
    assert.equal(lines.match(/clickable/g).length, 4, lines);
    await open("/icons-framed");
    assert.match(await snapshot(), /clickable "trash"/);
  });

  await t.step("values that JSON cannot hold", async () => {
    await open("/short");
    const expression = `[NaN, -1 / 0, { id: 2n ** 63n }, new Date(0), new Map([["a", 1]]),
      new Set([1]), document.querySelectorAll("p"), new Error("no"), undefined]`;
    assert.deepEqual(await js(expression.replace("\n", "")), [
      ...["NaN", "-Infinity", { id: "9223372036854775808" }, "1970-01-01T00:00:00.000Z"],
      ...[[["a", 1]], [1], ["<p>Short</p>"], "Error: no", null],
    ]);
    assert.deepEqual([await js("undefined"), await js("5n")], [null, "5"]);
    assert.match(await web.error("execute_js", { expression: "window" }), /circular/);
  });

  await t.step("IPv6, and a page that is not UTF-8", async () => {
    await web.ok("navigate", { url: `http://[::1]:${six.port}/latin` });
    assert.deepEqual((await web.ok("extract")).items, ["café"]);
  });

  await t.step("what may be incomplete is marked", async () => {
    assert.match((await open("/waiting")).warnings[0], /still waiting/);
    await open("/many");
    assert.match((await web.call("network_timing")).warnings[0], /250 resources/);
    assert.match(await snapshot(), /link "Long" url_start=/);
    const { dialogs, dialogs_omitted } = await web.ok("execute_js", {
      expression: "for (let i = 0; i < 52; i++) alert(i)",
    });
    assert.deepEqual([dialogs.length, dialogs_omitted], [50, 2]);
    assert.equal((await open("/short")).warnings, undefined);
  });
});

/** The console in real Chromium. Set TOOLCLAD_SCREENSHOTS to a folder for a picture of each page. */
import assert from "node:assert/strict";
import { startChromium } from "../support/chromium.ts";
import { mockServer } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { gone, manifest, WORD } from "./serve_fixture.ts";
import { startTeam, tokenFile, tokenOf } from "./team_fixture.ts";

const MARKUP = `<img src=x onerror="document.title='run'"> ${"long".repeat(40)}`;
const NOTE = manifest("note", ["echo", "{word}"], {
  tool: 'risk_tier = "high"',
  args: `${WORD.replace("string", "literal_text")}
[args.extra]
type = "json"
default = '{"a":[1]}'
schema = { type = "object", properties = { a = { type = "array", items = { type = "integer" } } } }`,
}).replace('"{word}"]', '"{word}"]\nstdin = "{extra}"\n[[command.pipe]]\nexec = ["tr", "a", "b"]');

testWith(["chromium"], "the console", async ({ step }) => {
  await using team = await startTeam({ "tools/note.clad.toml": NOTE });
  const { project, origin, agent, ask } = team;
  await using browser = await startChromium();
  const alice = await browser.person();
  const { page, sees, click, audit } = alice;
  const signIn = async ({ page }, who: string) => {
    await page.locator("#token").fill(tokenOf(who));
    await page.keyboard.press("Enter");
  };

  await step("signing in, and pages with nothing on them", async () => {
    await page.goto(`${origin}/console/`);
    await signIn(alice, "nobody");
    await sees(/That token is not valid/);
    await audit("sign-in");
    await signIn(alice, "alice");
    await sees(/Nothing is waiting/);
    await audit("waiting-empty");
    await click("Running", "link");
    await sees(/Nothing is running/);
    await click("Ledger", "link");
    await sees(/The ledger is empty/);
    await page.goto(`${origin}/console#/waiting/000000000000`);
    await sees(/There is no such request/);
    await click("All requests", "link");
  });

  await step("requests appear by themselves, as text, and are answered by keyboard", async () => {
    const first = await ask("first");
    await sees(/word = "first"/);
    await alice.tabTo("Reason (optional)");
    await page.keyboard.type("not during the release\n");
    const second = await ask(MARKUP, "note");
    await sees(/\| tr a b[^]*extra = .*"a.*1/);
    assert.ok((await alice.text()).includes(`word = ${JSON.stringify(MARKUP)}`));
    assert.equal(await page.$$eval("main img", (found) => found.length), 0);
    await sees(/Waiting\s*2/, "nav");
    assert.equal(await page.title(), "(2) Waiting · toolclad");
    await audit("waiting");

    const top = () => page.$eval("article + article", (card) => card.offsetTop);
    const before = await top();
    await alice.tabTo("Deny");
    await page.keyboard.press("Enter");
    assert.match((await first.end()).text, /denied by alice: not during the release/);
    await sees(/The call did not run/);
    assert.equal(await top(), before);
    await page.waitForSelector("article + article .primary:enabled");
    await alice.tabTo("Approve");
    await page.keyboard.press("Space");
    assert.equal((await second.end()).data.status, "success");
    await sees(/Approved by alice/);
    await audit("answered");
    await ask("next");
    await sees(/word = "next"[^]*Answered lately[^]*granted by alice[^]*denied by alice/);
    await audit("lately");
    const guarded = await page.evaluate(() =>
      new Promise((resolve) => {
        new MutationObserver(() => {
          const approve = document.querySelector(".primary");
          if (approve) resolve(approve.disabled);
        }).observe(document.querySelector("main"), { childList: true, subtree: true });
        document.querySelector("a.id").click();
      })
    );
    assert.equal(guarded, true, "a request that has just appeared cannot be approved");
  });

  await step("a running call shows its output, and only an approver can cancel it", async () => {
    const job = await agent.call("hold", { word: "on" });
    const pid = await project.holding("on");
    const waiting = await ask("seen");
    const reader = await browser.person();
    await reader.page.goto(`${origin}/console#/running`);
    await signIn(reader, "reader");
    await reader.sees(/holding on/);
    assert.doesNotMatch(await reader.text("main"), /Cancel/);
    const [{ id }] = (await team.api("reader", "calls")).json.calls;
    assert.equal((await team.api("reader", `calls/${id}/cancel`, { method: "POST" })).status, 403);
    await reader.page.goto(`${origin}/console#/waiting/${waiting.id}`);
    await reader.sees(/word = "seen"/);
    assert.doesNotMatch(await reader.text("main"), /Approve\b|Deny/);
    await reader.click("Sign out");
    await reader.sees(/Sign in with a token/);
    await reader.page.close();

    await page.goto(`${origin}/console#/running`);
    await sees(/hold on\s+stdout\s+holding on/);
    await audit("running");
    await click("Cancel");
    await click("Cancel the call");
    await gone(pid);
    assert.match((await agent.finish(job)).text, /cancelled by 'alice'/);
    await sees(/Nothing is running/);
  });

  await step("the ledger filters, shows a call, and says when it does not verify", async () => {
    await click("Ledger", "link");
    await sees(/The chain verifies[^]*3 calls/);
    const { data } = await agent.call("echo", { word: "later" });
    await sees(/4 calls/);
    await audit("ledger");
    await page.select("#filter-status", "refused");
    await sees(/^mark\s+refused[^\n]*\s*$/, "tbody");
    await page.select("#filter-status", "");
    await page.locator("#filter-tool").fill("note");
    await page.keyboard.press("Enter");
    await sees(/^note\s+success[^\n]*agent\s+alice\s*$/, "tbody");
    await click("note", "link");
    await sees(/Approved by\s+alice[^]*Output\s+<img src=x/);
    await audit("call");
    await page.goBack();
    await sees(/\b1 call\b/);

    const { records } = (await team.api("reader", `ledger/${data.scan_id}`)).json;
    project.write(`.evidence/${records[1].output_path}`, "edited");
    await click("Check outputs too");
    await sees(/does not verify: the output of call .* was edited/);
    const segment = project.path(".evidence/ledger/000000000001.jsonl");
    Deno.writeTextFileSync(segment, Deno.readTextFileSync(segment).replace("alice", "carol"));
    await sees(/does not verify: record 1 was edited/);
  });

  await step("it loads nothing from elsewhere, and cannot be framed", async () => {
    assert.deepEqual(alice.requests.filter((url) => !url.startsWith(`${origin}/`)), []);
    assert.deepEqual(alice.complaints, []);
    await assert.rejects(page.$eval("main", (main) => main.innerHTML = "<b>"), /TrustedHTML/);
    const frame = `<iframe src="${origin}/console"></iframe>`;
    await using other = mockServer(() =>
      new Response(frame, { headers: { "content-type": "text/html" } })
    );
    const visitor = await browser.person();
    await visitor.page.goto(other.origin);
    assert.ok(!visitor.requests.some((url) => url.endsWith("script.js")));
    assert.ok(visitor.requests.includes(`${origin}/console`));
    await visitor.page.close();
  });

  await step("it says when the session has ended, and when the server has", async () => {
    project.write("tokens.toml", tokenFile(["agent", "bob"]));
    await sees(/Your session has ended/);
    await signIn(alice, "bob");
    await sees(/does not verify/);
    await team.server.stop();
    await sees(/The server cannot be reached. What you see is from/);
    await audit("trouble");
  });
});

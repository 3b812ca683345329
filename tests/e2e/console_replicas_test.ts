/** The ledger of two servers that share a database, as the console and `doctor` see it. */
import assert from "node:assert/strict";
import { startChromium } from "../support/chromium.ts";
import { cli } from "../support/cli.ts";
import { startPostgres, testWithPostgres } from "../support/postgres.ts";
import { eventually } from "../support/project.ts";
import { startTeam, teamConfig, tokenOf } from "./team_fixture.ts";

testWithPostgres(["chromium"], "the console shows the ledger of every replica", async () => {
  await using postgres = await startPostgres();
  const files = { "toolclad.toml": teamConfig('[state]\npostgres = "{_secret:state_url}"') };
  const env = { TOOLCLAD_SECRET_STATE_URL: postgres.url };
  await using one = await startTeam(files, env);
  await one.agent.call("echo", { word: "here" });
  {
    await using two = await startTeam(files, env);
    await two.agent.call("count", { to: 3 });
  }
  // The second has stopped and its disk is gone, so it must have copied its call as it ended.
  const ledger = async () => (await one.api("reader", "ledger")).json;
  await eventually(async () => (await ledger()).total === 2, "both calls");

  const headers = { authorization: `Bearer ${tokenOf("reader")}` };
  const metrics = async () => (await fetch(`${one.origin}/metrics`, { headers })).text();
  await eventually(async () => /^toolclad_ledger_uncopied 0$/m.test(await metrics()), "the copy");

  await using browser = await startChromium();
  const { page, sees, click } = await browser.person();
  await page.goto(`${one.origin}/console/`);
  await page.locator("#token").fill(tokenOf("reader"));
  await page.keyboard.press("Enter");
  await click("Ledger", "link");
  await sees(/All 2 chains verify: 4 records\.[^]*count[^]*echo/);
  await click("Check outputs too");
  await sees(/and 1 stored output on this replica/);
  await click("count", "link");
  await sees(/Replica[^]*It was stored in /);

  const [{ chain }] = (await ledger()).calls;
  await postgres.sql(`DELETE FROM toolclad.ledger_chains WHERE id = '${chain}'`);
  await click("All calls", "link");
  await sees(new RegExp(`does not verify: chain ${chain}: it is missing from the database`));
  const doctor = await cli(one.project, ["doctor"], { env });
  assert.match(doctor.stdout, new RegExp(`chain ${chain}: it is missing from the database`));
});

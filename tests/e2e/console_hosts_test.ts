/** An approver sees where a call would run, and what it could reach. */
import assert from "node:assert/strict";
import { HELD, SCOPE, scriptManifest } from "../egress/project.ts";
import { startChromium } from "../support/chromium.ts";
import { tool } from "../support/hosts.ts";
import { startSshd, testWithSshd } from "../support/sshd.ts";
import { startTeam, teamConfig, tokenOf } from "./team_fixture.ts";

const HOSTS =
  '[hosts.web1]\n[hosts.web2]\n[host_groups.web]\nhosts = ["web1", "web2"]\ntools = ["probe"]\n';

testWithSshd(
  ["chromium", "bwrap"],
  "the console shows a call's hosts and its network",
  async () => {
    await using sshd = await startSshd();
    await using team = await startTeam({
      "toolclad.toml": `${sshd.toml}sandbox_exempt = ["probe"]\n${HOSTS}${HELD}${teamConfig()}`,
      "scope/scope.toml": SCOPE,
      "tools/probe.clad.toml": tool(["echo", "there"], { tool: "human_approval = true" }),
      "tools/reach.clad.toml": scriptManifest(
        "reach",
        "true",
        "human_approval = true",
      ),
    });
    const { job } = await team.askWith("probe", { on: ["web"] });
    await team.askWith("reach", { target: "127.0.0.9" });
    await using browser = await startChromium();
    const { page, sees, click, audit } = await browser.person();
    await page.goto(`${team.origin}/console`);
    await page.locator("#token").fill(tokenOf("bob"));
    await page.keyboard.press("Enter");
    await sees(/agent asks to run this on web1, web2[^]*Host\s+web1 \(.*\)\s+Host\s+web2 \(/);
    await sees(/Confinement\s+bubblewrap, reaches only 127\.0\.0\.9,/);
    await audit("hosts");
    await click("Approve");
    assert.equal((await team.agent.finish(job)).data.status, "success");
    const { calls } = (await team.api("reader", "ledger")).json;
    assert.deepEqual(
      calls.map(({ host, hosts, approver }) => `${host ?? hosts} ${approver}`).sort(),
      ["web1 bob", "web1,web2 bob", "web2 bob"],
    );
  },
);

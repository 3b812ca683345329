/** The whole of a team's set-up: a provider, an agent, a chat, a second person and a real unit. */
import {
  Client,
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import assert from "node:assert/strict";
import { MACHINE_NEEDS, startMachine } from "../packs/servers/machine.ts";
import { startChromium } from "../support/chromium.ts";
import { cli } from "../support/cli.ts";
import { startHttp } from "../support/mcp_client.ts";
import { mockServer } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { AUDIENCE, CLIENT_SECRET } from "../support/oidc.ts";
import { startPeopleProvider } from "../support/people_provider.ts";
import { eventually } from "../support/project.ts";

async function signedIn(url: string, clientId: string) {
  const authProvider = new ClientCredentialsProvider({
    clientId,
    clientSecret: CLIENT_SECRET,
    scope: "tools",
  });
  const client = new Client({ name: clientId, version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
  return {
    call: async (name: string, args: object) =>
      (await client.callTool({ name, arguments: args })).structuredContent,
    async grant(id: string) {
      const headers = { authorization: `Bearer ${(await authProvider.tokens()).access_token}` };
      const response = await fetch(new URL(`/api/approvals/${id}/grant`, url), {
        method: "POST",
        headers,
      });
      return `${response.status} ${(await response.json()).error?.message}`;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

testWith(
  [...MACHINE_NEEDS, "chromium"],
  "a second person approves an agent's restart",
  async () => {
    // The console's tokens are short, so that it has to renew them.
    await using provider = await startPeopleProvider(
      { agent: ["sre"], oncall: ["sre"], guest: [] },
      1,
    );
    await using chat = mockServer();
    await using machine = await startMachine();
    await machine.addUnits({ "shop.service": "[Service]\nExecStart=/bin/sleep 600\n" });
    const pidOfShop = () => machine.sh("systemctl start shop; systemctl show -P MainPID shop");
    const before = await pidOfShop();

    // The machine has no network, so the server stays outside and its systemctl goes in.
    const { project } = machine;
    project.write(
      "bin/systemctl",
      `#!/bin/sh\nexec ${machine.launcher.join(" ")} /bin/systemctl "$@"\n`,
      0o755,
    );
    project.write(
      "toolclad.toml",
      `[runtime.programs]
systemctl = "${project.path("bin/systemctl")}"
[serve.oauth]
issuer = "${provider.issuer}"
audience = "${AUDIENCE}"
scopes = ["tools"]
[approvals]
approvers = ["group:sre"]
webhook = "${chat.origin}/hook"
client_id = "console"
client_secret = "{_secret:console}"
`,
    );
    assert.equal((await cli(project, ["add", "systemd"])).code, 0);
    await using server = await startHttp(project, [], {
      env: { TOOLCLAD_SECRET_CONSOLE: CLIENT_SECRET },
    });

    await using agent = await signedIn(server.url, "agent");
    let job = await agent.call("systemd__restart", { unit: "shop" });
    assert.equal(job.status, "awaiting_approval");
    const told = JSON.parse((await eventually(() => chat.requests[0])).body);
    assert.match(
      told.text,
      /`agent` asks to run `systemd.restart`.*\n`.*systemctl restart .* shop`/,
    );

    await using guest = await signedIn(server.url, "guest");
    assert.match(await agent.grant(job.approval_id), /^403 this call is your own/);
    assert.match(await guest.grant(job.approval_id), /^403 'guest' is not one of/);

    await using browser = await startChromium();
    async function followLink(login: string) {
      const person = await browser.person();
      await person.page.goto(told.url);
      await person.sees(/Sign in with your provider/);
      if (login === "oncall") await person.audit("sign-in-provider");
      await person.click("Sign in with your provider", "link");
      await person.page.locator("input[name=login]").fill(login);
      await person.page.keyboard.press("Enter");
      return person;
    }
    await (await followLink("guest")).sees(/neither an approver nor a reader/);
    const stranger = await followLink("stranger");
    await stranger.sees(/Signing in at the provider failed/);
    await stranger.page.goto(new URL("/console/callback?code=a&state=b", server.url).href);
    await stranger.sees(/began in another browser/);

    const oncall = await followLink("oncall");
    await oncall.sees(/Approval request[^]*agent asks to run[^]*systemctl restart .* shop/);
    await eventually(() => provider.renewals() >= 2, "the console to renew its token");
    assert.equal(await pidOfShop(), before);
    await oncall.click("Approve");
    while (job.job_handle) {
      job = await agent.call("toolclad_wait_job", {
        job_handle: job.job_handle,
      });
    }
    assert.equal(job.status, "success");
    assert.notEqual(await pidOfShop(), before);
    assert.match(
      JSON.parse((await eventually(() => chat.requests[1])).body).text,
      /^Approved by `oncall`/,
    );

    await oncall.click("See it in the ledger", "link");
    await oncall.sees(/The chain verifies[^]*Caller\s+agent\s+Approved by\s+oncall/);
    const { records } = (await cli(project, ["evidence", "show", job.scan_id, "--json"])).json;
    assert.deepEqual([records[0].principal, records[0].approver], ["agent", "oncall"]);
    assert.equal((await cli(project, ["evidence", "verify"])).code, 0);
  },
);

/** An agent with `serve` and the packs alone finds why a unit fails, mends it and restarts it. */
import assert from "node:assert/strict";
import { agentOn } from "../packs/servers/agent.ts";
import { MACHINE_NEEDS, startMachine } from "../packs/servers/machine.ts";
import { cli } from "../support/cli.ts";
import { APPROVE, connectStdio } from "../support/mcp_client.ts";
import { testWith } from "../support/needs.ts";
import { eventually } from "../support/project.ts";

const UNIT = `[Unit]
Description=The shop's web server
[Service]
ExecStartPre=/usr/sbin/nginx -t -e stderr -c /etc/shop/nginx.conf
ExecStart=/usr/sbin/nginx -e stderr -c /etc/shop/nginx.conf
`;

// One process, since the machine has no second user for workers.
const CONFIG = `daemon off; master_process off; user root; pid /run/nginx.pid;
events {}
http {
  access_log off;
  server { lisen 127.0.0.1:8080; return 200 "open"; }
}
`;

const NEEDS = [...MACHINE_NEEDS, "nginx", "curl", "ss"];

testWith(NEEDS, "an agent mends a failing unit with the packs alone", async () => {
  await using machine = await startMachine();
  const { project } = machine;
  machine.write("etc/shop/nginx.conf", CONFIG, 0o640);
  await machine.addUnits({ "shop.service": UNIT });
  await machine.sh("mkdir -p /var/lib/nginx; ! systemctl start shop");
  const added = await cli(project, ["add", "systemd", "journal", "files", "host"]);
  assert.equal(added.code, 0, added.stderr);
  await using session = await connectStdio(project, ["tools", "--root", "files=/etc/shop"], {
    launcher: machine.launcher,
    onElicit: APPROVE,
  });
  const { ask } = agentOn(session);

  // From here on, the agent knows only what the tools tell it.
  const [{ unit, result }] = (await ask("systemd.failed")).units;
  assert.deepEqual([unit, result], ["shop.service", "exit-code"]);
  const [, word, path, line] = await eventually(async () => {
    const { entries } = await ask("journal.query", { unit, limit: 10 });
    return /unknown directive "(\w+)" in (\S+):(\d+)/.exec(
      entries.map((e) => e.message).join("\n"),
    );
  });
  assert.ok((await ask("systemd.cat", { unit })).text.includes(path));
  const { raw_output: text } = await ask("files.read", { path });
  assert.ok(text.split("\n")[Number(line) - 1].includes(word));
  assert.equal(session.prompts.length, 0);

  await ask("files.replace", { path, old: word, new: "listen" });
  await ask("systemd.restart", { unit });
  assert.equal(session.prompts.length, 2);

  const { active, pid } = await ask("systemd.status", { unit });
  assert.equal(active, "active");
  const holder = async () => (await ask("host.port_holders", { port: 8080 })).holders[0];
  assert.equal((await eventually(holder, "the server to listen")).pid, pid);
  assert.equal((await ask("systemd.failed")).total, 0);
  assert.equal(await machine.sh("curl -sS http://127.0.0.1:8080/"), "open");
  assert.equal(await machine.sh(`stat -c %a ${path}`), "640");
});

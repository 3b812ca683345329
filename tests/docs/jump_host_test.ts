/** The jump host guide and the README's example, on a real sshd, sudo and systemd. */
import assert from "node:assert/strict";
import { type Machine, MACHINE_NEEDS, startMachine } from "../packs/servers/machine.ts";
import { APPROVE } from "../support/mcp_client.ts";
import { eventually } from "../support/project.ts";
import { startSshd, testWithSshdAsRoot } from "../support/sshd.ts";
import { BLOCKS } from "./blocks.ts";
import { assertShown, connectAsSaved, readerOf, shellWords } from "./reader.ts";

const PAGE = "docs/guides/jump-host.md";
const SUDOERS = "# /etc/sudoers.d/";

const SHOP = `[Unit]
Description=Web shop
[Service]
SyslogIdentifier=shop
ExecStart=/bin/sh -c 'if rm /run/fault 2>&-; then echo lost the database connection; exit 1; fi; exec sleep 600'
`;

async function breakShop(machine: Machine) {
  await machine.sh(
    "journalctl --rotate --vacuum-time=1us; touch /run/fault; systemctl restart shop",
  );
  const state = "systemctl is-failed shop && journalctl --quiet --identifier=shop || true";
  await eventually(async () => (await machine.sh(state)).includes("lost the"), "shop to fail");
}

/**
 * An sshd whose systemctl and journalctl are the machine's. Only root can enter the machine, so the
 * account gets a rule for that besides the guide's, which sudo's log shows to be the ones used.
 */
function serverFor(machine: Machine) {
  const { project } = machine;
  Deno.chmodSync(project.dir, 0o755);
  const enter = project.write(
    "enter",
    `#!/bin/sh\nexec ${shellWords(machine.launcher)} "$@"`,
    0o755,
  );
  const binds = Object.fromEntries(["systemctl", "journalctl"].map((name) => [
    `/usr/bin/${name}`,
    project.write(name, `#!/bin/sh\nexec sudo -n ${enter} env TZ=UTC ${name} "$@"`, 0o755),
  ]));
  const rules = BLOCKS.find(({ page, code }) => page === PAGE && code.startsWith(SUDOERS))!.code;
  return startSshd({ binds, sudoers: `${rules}ALL ALL=(root) NOPASSWD: ${enter}` });
}

const NEEDS = [...MACHINE_NEEDS, "sudo", "script"];

testWithSshdAsRoot(NEEDS, "the guide to a jump host works as written", async (t) => {
  await using web1 = await startMachine();
  await using web2 = await startMachine();
  await web1.addUnits({ "shop.service": SHOP });
  await breakShop(web1);
  await using sshd1 = await serverFor(web1);
  await using sshd2 = await serverFor(web2);
  const config = web1.project.write(
    "ssh_config",
    [sshd1, sshd2].map((sshd, index) =>
      Deno.readTextFileSync(sshd.config).replace("Host *", `Host web${index + 1}`)
    ).join(""),
  );

  // That file takes the place of the reader's ~/.ssh/config.
  await using reader = readerOf(PAGE, { programs: { ssh: `exec /usr/bin/ssh -F ${config} "$@"` } });
  await reader.follow(SUDOERS);
  reader.take();
  await reader.save("toolclad.toml", `[ssh]\nconfig = "${config}"\n`);
  await reader.follow();
  assert.equal(await web1.sh("systemctl is-active shop"), "active");
  assert.match(
    Deno.readTextFileSync(sshd1.path("sudo.log")),
    /deploy : .*COMMAND=\/usr\/bin\/systemctl restart --no-ask-password -- shop.service/,
  );

  await t.step("and its agent does what the README shows", async () => {
    await breakShop(web1);
    await using agent = await connectAsSaved(reader, ".mcp.json", { onElicit: APPROVE });
    const { code, place } = BLOCKS.find(({ code }) => code.startsWith("agent> "))!;
    let printed = "";
    for (const [line, tool, args] of code.matchAll(/^agent> (\S+) (.*)$/gm)) {
      const { text } = await agent.call(tool, JSON.parse(args));
      const asked = agent.prompts.splice(0).map((prompt) => `${prompt}\nperson> approves\n`);
      printed += `${line}\n${asked.join("")}${text}\n`;
    }
    assertShown(printed, code, place);
    assert.equal(await web1.sh("systemctl is-active shop"), "active");
  });
});

/** The same checks as servers_test.ts, with toolclad outside the machine and sshd as the way in. */
import { APPROVE, connectStdio } from "../support/mcp_client.ts";
import { tempProject } from "../support/project.ts";
import { startSshd, testWithSshd } from "../support/sshd.ts";
import { addPacks, agentOn } from "./servers/agent.ts";
import { checkServerPacks, SERVER_NEEDS, SERVER_PACKS } from "./servers/all.ts";
import { startMachine } from "./servers/machine.ts";

const HOST = '[hosts.box]\ntools = ["*"]\nroots = { system = "/" }\n';

testWithSshd(SERVER_NEEDS, "the server packs give the same results on a host", async (t) => {
  await using machine = await startMachine();
  // A login leads its own session, which entering the machine would otherwise leave outside.
  const enter = `exec ${machine.launcher.join(" ")} setsid /bin/sh -c "$SSH_ORIGINAL_COMMAND"`;
  await using sshd = await startSshd({ settings: [`ForceCommand ${enter}`] });
  using project = tempProject({ "toolclad.toml": sshd.toml + HOST });
  addPacks(project, SERVER_PACKS);
  await using session = await connectStdio(project, ["tools"], { onElicit: APPROVE });
  await checkServerPacks(t, machine, agentOn(session, "box"));
});

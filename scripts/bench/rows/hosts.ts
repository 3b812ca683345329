/** Calls over SSH, to a private sshd on loopback whose accounts have bash as their login shell. */
import { startSshd } from "../../../tests/support/sshd.ts";
import { echoManifest } from "../manifests.ts";
import type { Row } from "../row.ts";

const AT_ONCE = 8;

function onHosts(count: number, rounds: number, work: string, baseline: string): Row {
  return async ({ workspace, probe }) => {
    await using sshd = await startSshd();
    Deno.writeTextFileSync(sshd.config, `User bash\n${Deno.readTextFileSync(sshd.config)}`);
    const hosts = Array.from({ length: count }, (_, index) => `h${index}`);
    const tables = hosts.map((name) => `[hosts.${name}]\ntools = ["echo"]\n`);
    const project = workspace.project({
      "toolclad.toml": `${sshd.toml}max_concurrent = ${AT_ONCE}\n${tables.join("")}`,
      "tools/echo.clad.toml": echoManifest({ read_only: true }),
    });
    const { toolclad, bare } = await probe<Record<"toolclad" | "bare", number>>(
      "hosts",
      project,
      ...[sshd.config, `${AT_ONCE}`, `${rounds}`, ...hosts],
    );
    return [{ work, baseline, unit: "ms", target: 1.5, measured: toolclad, base: bare }];
  };
}

export const remote: Row = onHosts(1, 150, "Warm call on a host", "bare `ssh` over a master");
export const fleet: Row = onHosts(
  50,
  7,
  `Warm call on 50 hosts, ${AT_ONCE} at once`,
  "the same by bare `ssh`",
);

import { rootEntry } from "../core/args/roots.ts";
import { mapValues } from "../core/data.ts";
import { visible } from "../core/text.ts";
import { destinationText, type Host, inventoryOf } from "../hosts/inventory.ts";
import type { Snapshot } from "../project/snapshot.ts";
import { type Command, EXIT } from "./command.ts";
import { openCliToolbox, TOOLS_FLAG } from "./operator.ts";
import { print, printError, printJson } from "./print.ts";

/** Grants are shown as the tools that they come to, not as the patterns that were written. */
function rowOf(host: Host, { project, operations }: Snapshot) {
  const inventory = inventoryOf(project);
  const granted = [...operations.values()]
    .filter((operation) => operation.backend.runsOnHosts && inventory.grant(host, operation));
  const { address, port = null, user = null, jump = null } = host.destination;
  return {
    ...{ name: host.name, address, port, user, jump, groups: host.groups },
    tools: granted.map(({ name }) => name),
    sudo: granted.filter((one) => inventory.grant(host, one)!.sudo).map(({ name }) => name),
    roots: mapValues(host.roots, (root) => rootEntry(root).path),
  };
}

function linesOf(host: Host, { groups, tools, sudo, roots }: ReturnType<typeof rowOf>): string[] {
  const facts = {
    groups,
    tools: tools.length > 0 ? tools : ["none"],
    sudo,
    roots: Object.entries(roots).map(([name, dir]) => `${name} = ${dir}`),
  };
  const way = destinationText(host);
  return [
    way === host.name ? way : `${host.name} (${way})`,
    ...Object.entries(facts).filter(([, items]) => items.length > 0)
      .map(([label, items]) => `  ${`${label}:`.padEnd(8)}${items.join(", ")}`),
  ];
}

const command: Command = {
  usage: ["hosts [NAME]..."],
  description: "Lists the hosts of toolclad.toml, or the named hosts and groups, with the tools " +
    "that each may run. It connects to none: doctor --on does.",
  flags: TOOLS_FLAG,
  examples: ["toolclad hosts", "toolclad hosts web --json"],
  async run(input) {
    const snapshot = (await openCliToolbox(input)).snapshot();
    const inventory = inventoryOf(snapshot.project);
    const hosts = input.positionals.length > 0
      ? inventory.select(input.positionals.join(","))
      : [...inventory.hosts.values()];
    const rows = hosts.map((host) => rowOf(host, snapshot));
    const remoteOnly = [...snapshot.operations.values()]
      .filter((operation) => inventory.isRemoteOnly(operation)).map(({ name }) => name);
    const lines = hosts.flatMap((host, index) => linesOf(host, rows[index]!));
    if (lines.length === 0) {
      lines.push("No hosts. Add [hosts.NAME] to toolclad.toml, or run toolclad import hosts FILE.");
    }
    if (remoteOnly.length > 0) lines.push("", `Never on this machine: ${remoteOnly.join(", ")}`);
    if (input.json) printJson({ hosts: rows, remote_only: remoteOnly });
    else print(lines.map(visible).join("\n"));
    for (const { file, error } of snapshot.failures) printError(`${file}: ${error.message}`);
    return snapshot.failures.length > 0 ? EXIT.refused : EXIT.ok;
  },
};

export default command;

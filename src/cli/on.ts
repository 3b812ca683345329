/** `--on`, which several subcommands take. */
import type { DryRun } from "../core/envelope.ts";
import type { Flag, Input } from "./command.ts";

export const ON_FLAG: Record<string, Flag> = {
  on: { value: "HOSTS", multiple: true, help: "Hosts and groups of toolclad.toml, between commas" },
};

export function hostsGiven(input: Input): string[] | undefined {
  const given = input.all("on");
  return given.length > 0
    ? given.flatMap((list) => list.split(",").map((name) => name.trim()))
    : undefined;
}

/** A dry run's line for each host, by its label. */
export function hostLines({ hosts = {} }: DryRun): Record<string, string> {
  return Object.fromEntries(
    Object.entries(hosts).map(([name, { destination, sudo, command, error }]) => [
      `On ${name}`,
      ` (${destination}) ${
        error === undefined ? `${sudo ? "sudo " : ""}${command}` : `fails: ${error}`
      }`,
    ]),
  );
}

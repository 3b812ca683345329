import type { FoundHosts } from "../authoring/hosts/found.ts";
import { readHosts } from "../authoring/hosts/read.ts";
import { type HostsReport, saveHosts } from "../authoring/hosts/save.ts";
import { ToolCladError } from "../core/errors.ts";
import { globPattern } from "../core/glob.ts";
import { counted, quoted, visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { resolve } from "../platform/path.ts";
import { CONFIG_FILE, findConfig } from "../project/discover.ts";
import { EXIT, type Input, usageError } from "./command.ts";
import { print, printJson } from "./print.ts";

/** A glob chooses the hosts that it matches, and those of the groups that it matches. */
function selected(found: FoundHosts, globs: readonly string[]): FoundHosts {
  if (globs.length === 0) return found;
  const names = [
    ...found.hosts.keys(),
    ...found.groups.keys(),
    ...found.skipped.map(({ source }) => source),
  ];
  const chosen = new Set(globs.flatMap((glob) => {
    const pattern = globPattern(glob);
    const matching = names.filter((name) => pattern.test(name));
    if (matching.length === 0) throw usageError(`--only ${quoted(glob)} matches no host or group`);
    return matching;
  }));
  for (const name of chosen) found.groups.get(name)?.forEach((member) => chosen.add(member));
  return {
    ...found,
    hosts: new Map([...found.hosts].filter(([name]) => chosen.has(name))),
    skipped: found.skipped.filter(({ source }) => chosen.has(source)),
  };
}

function reportLines({ file, hosts, groups, kept, skipped, notes }: HostsReport): string[] {
  const listed = (label: string, names: string[]): string[] =>
    names.length > 0 ? [`${label.padEnd(8)}${names.join(", ")}`] : [];
  const added = `${counted(hosts.length, "host")} and ${counted(groups.length, "group")}`;
  return [
    ...listed("hosts", hosts),
    ...listed("groups", groups),
    ...listed("kept", kept),
    ...skipped.map(({ source, reason }) => `skipped ${source}: ${reason}`),
    ...notes.map((note) => `note: ${note}`),
    "",
    `Added ${added} to ${file}.`,
    ...hosts.length > 0
      ? ['Nothing runs on them until you add tools = ["NAME"] to a host or a group there.']
      : [],
  ];
}

export function importHosts(source: string, globs: readonly string[], input: Input): number {
  const cwd = platform.cwd();
  const found = readHosts(resolve(cwd, source));
  if (found.hosts.size + found.skipped.length === 0) {
    throw new ToolCladError("not_found", `${quoted(source)} names no host`);
  }
  const file = findConfig(cwd)?.file ?? resolve(cwd, CONFIG_FILE);
  const report = saveHosts(selected(found, globs), file);
  if (input.json) printJson(report);
  else print(reportLines(report).map(visible).join("\n"));
  return report.hosts.length + report.kept.length > 0 ? EXIT.ok : EXIT.refused;
}

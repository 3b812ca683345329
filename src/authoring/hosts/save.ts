/** Adds imported hosts to the end of `toolclad.toml`. What the file already says stays as it is. */
import { own } from "../../core/data.ts";
import { utf8 } from "../../core/encoding.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import type { HostsConfig } from "../../hosts/keys.ts";
import { platform } from "../../platform/mod.ts";
import { dirname, isInside, relative, resolve } from "../../platform/path.ts";
import { parseConfig } from "../../project/config/parse.ts";
import { readSource } from "../../project/files.ts";
import { tomlPair, tomlTable } from "../toml_text.ts";
import type { FoundHosts } from "./found.ts";

export interface HostsReport extends Pick<FoundHosts, "skipped" | "notes"> {
  readonly file: string;
  readonly hosts: string[];
  readonly groups: string[];
  /** Hosts and groups that the file already had. */
  readonly kept: string[];
}

function plainName(name: string): string {
  return name.replace(/[^\w.-]/g, "-").replace(/^(?![A-Za-z0-9])/, "h").slice(0, 120);
}

function hostTables(found: FoundHosts, config: HostsConfig, report: HostsReport) {
  const names = new Map<string, string>();
  const tables: string[] = [];
  for (const [source, { address, ...rest }] of found.hosts) {
    const name = plainName(source);
    if (own(config.host_groups, name) || (name !== source && found.hosts.has(name))) {
      report.skipped.push({ source, reason: `the name '${name}' is taken` });
      continue;
    }
    names.set(source, name);
    report[own(config.hosts, name) ? "kept" : "hosts"].push(name);
    if (own(config.hosts, name)) continue;
    tables.push(
      tomlTable(["hosts", name], { address: address === name ? undefined : address, ...rest }),
    );
  }
  return { names, tables };
}

function groupTables(
  found: FoundHosts,
  hostNames: ReadonlyMap<string, string>,
  config: HostsConfig,
  report: HostsReport,
): string[] {
  const taken = new Set([...hostNames.values(), ...Object.keys(config.hosts ?? {})]);
  // A group is written once it is known to hold a host, directly or through another.
  const names = new Map<string, string>();
  for (let before = -1; before < names.size;) {
    before = names.size;
    for (const [source, members] of found.groups) {
      if (!members.some((member) => hostNames.has(member) || names.has(member))) continue;
      const name = plainName(source);
      names.set(source, taken.has(name) ? `${name}_group` : name);
    }
  }
  return [...found.groups].flatMap(([source, members]) => {
    const name = names.get(source);
    if (name === undefined) return [];
    if (name !== source) report.notes.push(`the group '${source}' is named '${name}' here`);
    const hosts = [
      ...new Set(members.flatMap((one) => hostNames.get(one) ?? names.get(one) ?? [])),
    ];
    const known = own(config.host_groups, name);
    report[known ? "kept" : "groups"].push(name);
    if (!known) return [tomlTable(["host_groups", name], { hosts })];
    // Joining a group brings its grants, so that is left to the operator.
    const absent = hosts.filter((host) => !known.hosts.includes(host));
    if (absent.length > 0) {
      report.notes.push(`the group '${name}' was kept, and lacks ${absent.join(", ")}`);
    }
    return [];
  });
}

function sshTable({ sshConfig }: FoundHosts, config: HostsConfig, report: HostsReport): string[] {
  const dir = dirname(report.file);
  const current = config.ssh?.config;
  if (sshConfig === undefined || (current && resolve(dir, current) === sshConfig)) return [];
  const path = isInside(dir, sshConfig) ? relative(dir, sshConfig) : sshConfig;
  if (!config.ssh && !config.hosts) return [tomlTable(["ssh"], { config: path })];
  report.notes.push(
    `ssh does not read ${path} yet: set ${
      tomlPair("config", path)
    } under [ssh], or Include it in the file that ssh reads`,
  );
  return [];
}

export function saveHosts(found: FoundHosts, file: string): HostsReport {
  const { text, bytes } = platform.files.stat(file)
    ? readSource(file, "invalid_config")
    : { text: "", bytes: new Uint8Array() };
  const config = parseConfig({ file, text });
  const { skipped, notes } = found;
  const report: HostsReport = {
    file,
    hosts: [],
    groups: [],
    kept: [],
    skipped: [...skipped],
    notes: [...notes],
  };
  const { names, tables } = hostTables(found, config, report);
  const all = [
    ...sshTable(found, config, report),
    ...tables,
    ...groupTables(found, names, config, report),
  ];
  if (report.hosts.length + report.groups.length === 0) return report;

  const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  const added = `${gap}${all.join("\n\n")}\n`.replaceAll(
    "\n",
    text.includes("\r\n") ? "\r\n" : "\n",
  );
  try {
    if (bytes.includes(0)) throw new Error("it is not UTF-8; save it as that");
    parseConfig({ file, text: text + added });
  } catch (thrown) {
    const message = `cannot add these hosts to ${visible(file)}, which is unchanged: ${
      messageOf(thrown)
    }`;
    throw new ToolCladError("invalid_config", message);
  }
  if (!platform.files.stat(file)) platform.files.create(file, "", 0o644);
  const open = platform.files.open(file, "append");
  try {
    open.append(utf8(added));
  } finally {
    open.close();
  }
  return report;
}

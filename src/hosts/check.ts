/** The rules on `[ssh]`, `[hosts]` and `[host_groups]` that their key table cannot state. */
import { checkRoots, rootEntry } from "../core/args/roots.ts";
import { own } from "../core/data.ts";
import { checkName } from "../core/names.ts";
import { quoted, suggestion } from "../core/text.ts";
import type { KeyPath, Report } from "../core/toml/source.ts";
import { groupsByHost, membersOf } from "./groups.ts";
import type { Grants, HostEntry, HostsConfig } from "./keys.ts";

// ssh puts these words in the shell command of a jump, so they hold nothing that a shell reads.
const USER = String.raw`\w[\w.@-]{0,127}`;
const HOP = String.raw`(?:${USER}@)?(?:\w[\w.-]{0,252}|\[[\da-fA-F:.]{2,45}\])(?::\d{1,5})?`;

/** What each word that is handed to ssh must look like, and how to say so. */
export const SSH_WORDS = {
  address: [
    /^(?:\w[\w.-]{0,252}|(?=.*:.*:)[\da-fA-F:.]{2,45})$/,
    "give a bare name or IP address; user and port have keys of their own",
  ],
  user: [new RegExp(`^${USER}$`), "use letters, digits, '_', '.', '@' and '-'"],
  jump: [
    new RegExp(`^${HOP}(?:,${HOP}){0,7}$`),
    "give another host's name or [user@]address[:port], with commas between several",
  ],
} as const;

function checkPatterns(patterns: readonly string[] | undefined, at: KeyPath, report: Report): void {
  for (const pattern of patterns ?? []) {
    if (/^[\w.*?-]{1,260}$/.test(pattern)) continue;
    const help = "give each tool its own entry; only * and ? are wildcards";
    report(at, `${quoted(pattern)} in ${at.join(".")} cannot match a tool's name`, help);
  }
}

function checkGrants({ tools, sudo, roots = {} }: Grants, at: KeyPath, report: Report): void {
  checkPatterns(tools, [...at, "tools"], report);
  checkPatterns(sudo, [...at, "sudo"], report);
  checkRoots(roots, report, [...at, "roots"]);
  for (const [name, root] of Object.entries(roots)) {
    const dir = rootEntry(root).path;
    if (/^(~|$|\/\P{Cc}*$)/u.test(dir)) continue;
    const message = `the root '${name}' of ${at.join(".")} is ${quoted(dir)}`;
    report([...at, "roots", name], `${message}, which is not an absolute path`, "start it with /");
  }
}

function jumpsThroughItself({ hosts }: HostsConfig, name: string): boolean {
  const reached = new Set(own(hosts, name)?.jump?.split(","));
  for (const hop of reached) own(hosts, hop)?.jump?.split(",").forEach((next) => reached.add(next));
  return reached.has(name);
}

function checkHost(name: string, host: HostEntry, config: HostsConfig, report: Report): void {
  const at = ["hosts", name];
  checkName("host", name, at, report);
  checkGrants(host, at, report);
  for (const key of ["address", "user", "jump"] as const) {
    const [word, [shape, help]] = [host[key], SSH_WORDS[key]];
    if (word === undefined || shape.test(word)) continue;
    report([...at, key], `${quoted(word)} is not valid as the ${key} of ${quoted(name)}`, help);
  }
  if (jumpsThroughItself(config, name)) {
    report([...at, "jump"], `${quoted(name)} is reached through itself`, "remove one of the jumps");
  }
}

function checkGroup(name: string, config: HostsConfig, report: Report): void {
  const { hosts = {}, host_groups = {} } = config;
  const [at, group] = [["host_groups", name], host_groups[name]!];
  checkName("group", name, at, report);
  checkGrants(group, at, report);
  if (own(hosts, name)) report(at, `${quoted(name)} names both a host and a group`, "rename one");
  else if (membersOf(config, name).has(name)) {
    report([...at, "hosts"], `the group ${quoted(name)} includes itself`, "break the circle");
  }
  for (const member of group.hosts) {
    if (own(hosts, member) || own(host_groups, member)) continue;
    report(
      [...at, "hosts"],
      `${quoted(member)} in the group ${quoted(name)} is neither a host nor a group`,
      suggestion(member, Object.keys({ ...hosts, ...host_groups })) ?? "declare it under [hosts]",
    );
  }
}

/** The order of groups must not decide what a tool may read. */
function checkRootsAgree(config: HostsConfig, report: Report): void {
  for (const [host, groups] of groupsByHost(config)) {
    const first = new Map<string, { group: string; root: string }>();
    for (const group of groups) {
      for (const [name, bound] of Object.entries(config.host_groups![group]!.roots ?? {})) {
        const [earlier, root] = [
          first.get(name),
          JSON.stringify([rootEntry(bound).path, rootEntry(bound).deny]),
        ];
        if (!earlier) first.set(name, { group, root });
        else if (earlier.root !== root && !own(config.hosts![host]!.roots, name)) {
          report(
            ["host_groups", group, "roots", name],
            `the groups '${earlier.group}' and '${group}' give '${host}' different roots named '${name}'`,
            `settle it with roots under [hosts.${host}]`,
          );
        }
      }
    }
  }
}

export function checkHosts(config: HostsConfig, report: Report): void {
  const { ssh = {}, hosts = {}, host_groups = {} } = config;
  for (const key of ["remote_only", "sandbox_exempt"] as const) {
    checkPatterns(ssh[key], ["ssh", key], report);
  }
  if (ssh.config === "" || ssh.config?.startsWith("~")) {
    const message = `ssh.config is ${quoted(ssh.config)}, which is not expanded`;
    report(["ssh", "config"], message, "write the path out, or remove the key for ~/.ssh/config");
  }
  for (const [name, host] of Object.entries(hosts)) checkHost(name, host, config, report);
  for (const name of Object.keys(host_groups)) checkGroup(name, config, report);
  checkRootsAgree(config, report);
}

/** The operator's hosts, and what each may be asked to run. Nothing here does I/O. */
import { itemsOf, own } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { globPattern } from "../core/glob.ts";
import { bracketed } from "../core/net/host.ts";
import { quoted, suggestion } from "../core/text.ts";
import { groupsByHost, membersOf } from "./groups.ts";
import type { Grants, HostsConfig } from "./keys.ts";
import type { Destination } from "./ssh/client.ts";

/** Under the ten logins at once that a jump's sshd allows by default. */
const DEFAULT_CONCURRENT = 8;
const MOST_NAMES = 10_000;

/** A project, whose `config` has passed `checkHosts`. */
interface Settings {
  readonly config: HostsConfig;
  readonly root: string;
}

/** A host, with what its groups give it. */
export interface Host extends Required<Grants> {
  readonly name: string;
  readonly groups: readonly string[];
  readonly destination: Destination;
}

/** A tool, or one command of a manifest. */
export interface Named {
  readonly name: string;
  readonly tool: { readonly name: string };
}

/** A host on which one tool may run. */
export interface HostGrant {
  readonly host: Host;
  readonly sudo: boolean;
}

function hopText({ address, user, port }: Destination): string {
  return `${user ? `${user}@` : ""}${bracketed(address)}${port ? `:${port}` : ""}`;
}

/** Hops as ssh takes them: one that names a host becomes the way to it, and then its address. */
function hopsOf(config: HostsConfig, jump: string | undefined): string[] {
  return (jump?.split(",") ?? []).flatMap((hop) => {
    const known = own(config.hosts, hop);
    return known ? [...hopsOf(config, known.jump), hopText({ address: hop, ...known })] : [hop];
  });
}

function hostOf({ config, root }: Settings, name: string, groups: string[]): Host {
  const entry = config.hosts![name]!;
  const grants: Grants[] = [...groups.map((group) => config.host_groups![group]!), entry];
  const { address = name, port, user } = entry;
  const jump = hopsOf(config, entry.jump).join(",") || undefined;
  return {
    name,
    groups,
    destination: { address, port, user, jump, configFile: config.ssh?.config, cwd: root },
    tools: [...new Set(grants.flatMap(({ tools = [] }) => tools))],
    sudo: [...new Set(grants.flatMap(({ sudo = [] }) => sudo))],
    roots: Object.fromEntries(grants.flatMap(({ roots = {} }) => Object.entries(roots))),
  };
}

/** The way to a host, for a person. */
export function destinationText({ destination }: Host): string {
  return hopText(destination) + (destination.jump ? ` through ${destination.jump}` : "");
}

export class Inventory {
  readonly hosts: ReadonlyMap<string, Host>;
  /** The hosts of each group, those of its inner groups included. */
  readonly groups: ReadonlyMap<string, readonly Host[]>;
  readonly maxConcurrent: number;
  readonly remoteOnly: readonly string[];
  readonly #patterns = new Map<string, RegExp>();

  constructor(settings: Settings) {
    const { config } = settings;
    const hosts = this.hosts = new Map(
      [...groupsByHost(config)].map(([name, groups]) => [name, hostOf(settings, name, groups)]),
    );
    this.groups = new Map(
      Object.keys(config.host_groups ?? {}).map((group) => [
        group,
        [...membersOf(config, group)].flatMap((name) => hosts.get(name) ?? []),
      ]),
    );
    this.maxConcurrent = config.ssh?.max_concurrent ?? DEFAULT_CONCURRENT;
    this.remoteOnly = config.ssh?.remote_only ?? [];
  }

  /** A manifest's name covers all its commands. */
  matches(glob: string, { name, tool }: Named): boolean {
    const pattern = this.#patterns.get(glob) ?? globPattern(glob);
    this.#patterns.set(glob, pattern);
    return pattern.test(name) || pattern.test(tool.name);
  }

  isRemoteOnly(tool: Named): boolean {
    return this.remoteOnly.some((glob) => this.matches(glob, tool));
  }

  grant(host: Host, tool: Named): HostGrant | undefined {
    const among = (globs: readonly string[]): boolean =>
      globs.some((glob) => this.matches(glob, tool));
    return among(host.tools) ? { host, sudo: among(host.sudo) } : undefined;
  }

  /** What `on` may hold for a tool: the groups all of whose hosts have it, then the hosts. */
  namesFor(tool: Named): string[] {
    const granted = new Set([...this.hosts.values()].filter((host) => this.grant(host, tool)));
    const whole = [...this.groups]
      .filter(([, hosts]) => hosts.length > 0 && hosts.every((host) => granted.has(host)));
    return [...whole.map(([name]) => name), ...[...granted].map(({ name }) => name)];
  }

  /** A refusal of a caller's `on`, which says what it could have been. */
  misnamed(message: string, tool: Named | undefined, given = ""): ToolCladError {
    const names = tool ? this.namesFor(tool) : [...this.groups.keys(), ...this.hosts.keys()];
    const choices = names.length === 0
      ? "the operator declares hosts, and grants them tools, under [hosts] in toolclad.toml"
      : `choose from ${names.slice(0, 20).join(", ")}${names.length > 20 ? ", ..." : ""}`;
    const help = suggestion(given, names) ?? choices;
    return new ToolCladError("invalid_arguments", `${message}; ${help}`, [{
      key: "on",
      message,
      help,
    }]);
  }

  /** The hosts that a caller's list names, each once and in the order given. */
  select(on: unknown, tool?: Named): Host[] {
    const names = namesIn(on);
    if (!names) throw this.misnamed("'on' must list one or more hosts or groups", tool);
    const hosts = names.flatMap((name) => {
      const found = itemsOf(this.hosts.get(name) ?? this.groups.get(name));
      if (found.length > 0) return found;
      if (this.groups.has(name)) {
        throw this.misnamed(`the group ${quoted(name)} has no hosts`, tool);
      }
      throw this.misnamed(`${quoted(name)} is not a host or a group`, tool, name);
    });
    return [...new Set(hosts)];
  }

  /** Refuses them all unless each has been granted the tool. */
  admit(tool: Named, hosts: readonly Host[]): HostGrant[] {
    const lacking = hosts.filter((host) => !this.grant(host, tool)).map(({ name }) => name);
    if (lacking.length === 0) return hosts.map((host) => this.grant(host, tool)!);
    throw new ToolCladError(
      "policy_denied",
      `${quoted(tool.name)} is not granted on ${lacking.join(", ")}; the operator grants it with ` +
        "tools, under the host or one of its groups in toolclad.toml",
    );
  }
}

/** A list; or from a loose caller, a list as JSON text, or names between commas. */
function namesIn(on: unknown): string[] | undefined {
  let given = on;
  if (typeof on === "string") {
    try {
      given = on.startsWith("[") ? JSON.parse(on) : on.split(",").map((name) => name.trim());
    } catch {
      return undefined;
    }
  }
  if (!Array.isArray(given) || given.length === 0 || given.length > MOST_NAMES) return undefined;
  return given.every((name) => typeof name === "string") ? [...new Set(given)] : undefined;
}

const inventories = new WeakMap<Settings, Inventory>();

/** Worked out once for each reading of the configuration. */
export function inventoryOf(settings: Settings): Inventory {
  if (!inventories.has(settings)) inventories.set(settings, new Inventory(settings));
  return inventories.get(settings)!;
}

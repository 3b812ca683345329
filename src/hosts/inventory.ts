/** The operator's hosts, and what each may be asked to run. Nothing here does I/O. */
import { own } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { globPattern } from "../core/glob.ts";
import { quoted, suggestion } from "../core/text.ts";
import { groupsByHost, membersOf } from "./groups.ts";
import type { Grants, HostsConfig } from "./keys.ts";
import type { Destination } from "./ssh/client.ts";

/** Under the ten logins at once that a jump's sshd allows by default. */
const DEFAULT_PARALLEL = 8;
const MOST_NAMES = 10_000;

/** A host, with what its groups give it. */
export interface Host extends Required<Grants> {
  readonly name: string;
  readonly groups: readonly string[];
  readonly destination: Destination;
}

/** A host on which one tool may run. */
export interface Grant {
  readonly host: Host;
  readonly sudo: boolean;
}

/** Hops as ssh takes them: one that names a host becomes the way to it, and then its address. */
function hopsOf(config: HostsConfig, jump: string | undefined): string[] {
  return (jump?.split(",") ?? []).flatMap((hop) => {
    const known = own(config.hosts, hop);
    if (!known) return [hop];
    const { address = hop, user, port } = known;
    const place = address.includes(":") ? `[${address}]` : address;
    return [
      ...hopsOf(config, known.jump),
      `${user ? `${user}@` : ""}${place}${port ? `:${port}` : ""}`,
    ];
  });
}

function hostOf(config: HostsConfig, name: string, groups: string[]): Host {
  const entry = config.hosts![name]!;
  const grants: Grants[] = [...groups.map((group) => config.host_groups![group]!), entry];
  const { address = name, port, user } = entry;
  const jump = hopsOf(config, entry.jump).join(",") || undefined;
  return {
    name,
    groups,
    destination: { address, port, user, jump, configFile: config.ssh?.config },
    tools: [...new Set(grants.flatMap(({ tools = [] }) => tools))],
    sudo: [...new Set(grants.flatMap(({ sudo = [] }) => sudo))],
    roots: Object.fromEntries(grants.flatMap(({ roots = {} }) => Object.entries(roots))),
  };
}

export class Inventory {
  readonly hosts: ReadonlyMap<string, Host>;
  /** The hosts of each group, those of its inner groups included. */
  readonly groups: ReadonlyMap<string, readonly Host[]>;
  readonly maxParallel: number;
  readonly #remoteOnly: readonly string[];
  readonly #patterns = new Map<string, RegExp>();

  /** `config` must have passed `checkHosts`. */
  constructor(config: HostsConfig) {
    const hosts = this.hosts = new Map(
      [...groupsByHost(config)].map(([name, groups]) => [name, hostOf(config, name, groups)]),
    );
    this.groups = new Map(
      Object.keys(config.host_groups ?? {}).map((group) => [
        group,
        [...membersOf(config, group)].flatMap((name) => hosts.get(name) ?? []),
      ]),
    );
    this.maxParallel = config.ssh?.max_parallel ?? DEFAULT_PARALLEL;
    this.#remoteOnly = config.ssh?.remote_only ?? [];
  }

  #matches(globs: readonly string[], tool: string): boolean {
    return globs.some((glob) => {
      if (!this.#patterns.has(glob)) this.#patterns.set(glob, globPattern(glob));
      return this.#patterns.get(glob)!.test(tool);
    });
  }

  isRemoteOnly(tool: string): boolean {
    return this.#matches(this.#remoteOnly, tool);
  }

  grant(host: Host, tool: string): Grant | undefined {
    if (!this.#matches(host.tools, tool)) return undefined;
    return { host, sudo: this.#matches(host.sudo, tool) };
  }

  /** What `on` may hold for a tool: the groups all of whose hosts have it, then the hosts. */
  namesFor(tool: string): string[] {
    const granted = new Set([...this.hosts.values()].filter((host) => this.grant(host, tool)));
    const whole = [...this.groups]
      .filter(([, hosts]) => hosts.length > 0 && hosts.every((host) => granted.has(host)));
    return [...whole.map(([name]) => name), ...[...granted].map(({ name }) => name)];
  }

  /** The hosts that a caller's list names, each once and in the order given. */
  select(
    on: unknown,
    offered = (): string[] => [...this.groups.keys(), ...this.hosts.keys()],
  ): Host[] {
    const refuse = (message: string, help: string): never => {
      throw new ToolCladError("invalid_arguments", `${message}; ${help}`, [{
        key: "on",
        message,
        help,
      }]);
    };
    const choices = (): string => {
      const names = offered();
      if (names.length === 0) return "the operator grants hosts under [hosts] in toolclad.toml";
      return `choose from ${names.slice(0, 20).join(", ")}${names.length > 20 ? ", ..." : ""}`;
    };
    const names = namesIn(on) ?? refuse("'on' must list one or more hosts or groups", choices());
    const hosts = names.flatMap((name) => {
      const found = this.hosts.get(name) ?? this.groups.get(name);
      if (Array.isArray(found) && found.length === 0) {
        refuse(`the group ${quoted(name)} has no hosts`, choices());
      }
      return found ??
        refuse(
          `${quoted(name)} is not a host or a group`,
          suggestion(name, offered()) ?? choices(),
        );
    });
    return [...new Set(hosts)];
  }

  /** Refuses the whole list unless every host in it has been granted the tool. */
  admit(tool: string, on: unknown): Grant[] {
    const hosts = this.select(on, () => this.namesFor(tool));
    const lacking = hosts.filter((host) => !this.grant(host, tool)).map(({ name }) => name);
    if (lacking.length === 0) return hosts.map((host) => this.grant(host, tool)!);
    throw new ToolCladError(
      "policy_denied",
      `${quoted(tool)} is not granted on ${lacking.join(", ")}; the operator grants it with ` +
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

const inventories = new WeakMap<HostsConfig, Inventory>();

/** Worked out once for each reading of the configuration. */
export function inventoryOf(config: HostsConfig): Inventory {
  if (!inventories.has(config)) inventories.set(config, new Inventory(config));
  return inventories.get(config)!;
}

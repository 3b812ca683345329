/** The keys of `toolclad.toml` that name other machines, and say what may run on them. */
import { ROOT } from "../core/args/roots.ts";
import { POSITIVE, STRING, STRINGS, type TableOf } from "../core/toml/key_spec.ts";

const SSH_KEYS = {
  config: { ...STRING, help: "An ssh configuration file, in place of the account's own." },
  max_concurrent: { ...POSITIVE, max: 256, help: "How many hosts one call works on at once." },
  remote_only: { ...STRINGS, help: "Tools that never run on this machine. Takes * and ?." },
  sandbox_exempt: {
    ...STRINGS,
    help: "Tools that may run on hosts though the sandbox is required here. Takes * and ?.",
  },
} as const;

const GRANT_KEYS = {
  tools: { ...STRINGS, help: "The tools that may run there. Takes * and ?." },
  sudo: { ...STRINGS, help: "Those of the granted tools that run through sudo. Takes * and ?." },
  roots: {
    kind: "map",
    values: ROOT,
    help: "Absolute folders there, by the names that manifests use.",
  },
} as const;

const ONE_HOST = {
  address: { ...STRING, help: "What ssh connects to, where that is not the host's name." },
  port: { ...POSITIVE, max: 65535, help: "The port of its sshd." },
  user: { ...STRING, help: "The account to log in to." },
  jump: { ...STRING, help: "A host to go through: another host's name, or [user@]address[:port]." },
  ...GRANT_KEYS,
} as const;

const ONE_GROUP = {
  hosts: { ...STRINGS, required: true, help: "Its hosts, and the groups that it includes." },
  ...GRANT_KEYS,
} as const;

export const HOST_KEYS = {
  ssh: { kind: "table", keys: SSH_KEYS, help: "How other machines are reached." },
  hosts: {
    kind: "map",
    values: { kind: "table", keys: ONE_HOST, help: "One host." },
    help: "Other machines, by the names that callers use.",
  },
  host_groups: {
    kind: "map",
    values: { kind: "table", keys: ONE_GROUP, help: "One group." },
    help: "Sets of hosts, by the names that callers use.",
  },
} as const;

export type HostsConfig = TableOf<typeof HOST_KEYS>;
export type HostEntry = TableOf<typeof ONE_HOST>;
export type Grants = TableOf<typeof GRANT_KEYS>;

/** From an Ansible inventory to hosts: the variables that say how each is reached. */
import { Rejection } from "../../core/rejection.ts";
import { quoted } from "../../core/text.ts";
import { SSH_WORDS } from "../../hosts/check.ts";
import type { HostEntry } from "../../hosts/keys.ts";
import { platform } from "../../platform/mod.ts";
import { join } from "../../platform/path.ts";
import { readTextFile } from "../../project/files.ts";
import type { AnsibleTree, Variables } from "./ansible_tree.ts";
import { readYamlMapping } from "./ansible_yaml.ts";
import { type FoundHosts, splitWords } from "./found.ts";

const OVER_SSH = /^(ansible\.builtin\.)?(ssh|smart|paramiko(_ssh)?)$/;
const NOT_CARRIED: readonly [RegExp, string][] = [
  [
    /^(?!ansible_(host|port|user)$)\s*[Aa](nsible|NSIBLE)_([Hh]ost|[Pp]ort|[Uu]ser|HOST|PORT|USER)\s*$/,
    "Ansible would not know it either; check its spelling",
  ],
  [/^ansible_(ssh_)?pass(word)?$/, "toolclad logs in with keys only"],
  [/^ansible_(ssh_)?private_key_file$/, "name the key with IdentityFile in the ssh configuration"],
  [/^ansible_become$/, "grant sudo for each tool that needs it"],
];

type Note = (note: string) => void;

/** What `group_vars/NAME` or `host_vars/NAME` holds, as one file or a folder of them. */
function variablesBeside(dir: string, name: string, note: Note): Variables {
  if (name.includes("/") || !platform.files.stat(dir)) return {};
  const path = ["", ".yml", ".yaml", ".json"].map((ending) => join(dir, name + ending))
    .find((candidate) => platform.files.stat(candidate));
  if (path === undefined) return {};
  const files = platform.files.stat(path)!.kind !== "dir" ? [path] : platform.files.list(path)
    .filter(({ name, kind }) => kind !== "dir" && /^[^.]+$|^[^.].*\.(ya?ml|json)$/.test(name))
    .map(({ name }) => join(path, name)).sort();
  return Object.fromEntries(files.flatMap((file) => {
    const text = readTextFile(file, "invalid_config");
    if (!text.startsWith("$ANSIBLE_VAULT")) return Object.entries(readYamlMapping(file, text));
    note(`${file} is encrypted, and was not read`);
    return [];
  }));
}

/** `-J`, `ProxyJump`, or the older way to say the same with `ProxyCommand`. */
function jumpIn(options: string, note: Note): string | undefined {
  const text = splitWords(options)?.join(" ") ?? "";
  const jump = /(?:^| )(?:-J ?|-o ?ProxyJump[= ])(\S+)/i.exec(text) ??
    /(?:^| )-o ?ProxyCommand[= ]ssh(?: -q| -W %h:%p)* (\w\S*)(?: -q| -W %h:%p)*(?= -o|$)/i.exec(
      text,
    );
  if (!jump && /Proxy(Command|Jump)/i.test(options)) {
    throw new Rejection("its ProxyCommand is more than a jump; move that to the ssh configuration");
  }
  if (text !== (jump?.[0] ?? "")) {
    note("ssh options were left out; put them in the ssh configuration");
  }
  return jump?.[1] === "none" ? undefined : jump?.[1];
}

function entryOf(name: string, vars: Variables, note: Note): HostEntry {
  const get = (...keys: string[]): string | undefined => {
    const key = keys.find((one) => vars[one] !== undefined && vars[one] !== null);
    const value = key && String(vars[key]);
    if (value && /\{[{%]|^\$ANSIBLE_VAULT/.test(value)) {
      throw new Rejection(`its ${key} is a template or is encrypted; add this host by hand`);
    }
    return value || undefined;
  };
  const connection = get("ansible_connection") ?? "ssh";
  if (!OVER_SSH.test(connection)) {
    throw new Rejection(`it is reached by ${quoted(connection)}, not by ssh`);
  }
  const port = get("ansible_ssh_port", "ansible_port");
  if (port !== undefined && !(/^[1-9]\d*$/.test(port) && Number(port) <= 65535)) {
    throw new Rejection(`${quoted(port)} is not a port`);
  }
  const options = [get("ansible_ssh_common_args"), get("ansible_ssh_extra_args")].join(" ");
  const words = {
    address: get("ansible_ssh_host", "ansible_host") ?? name,
    user: get("ansible_ssh_user", "ansible_user"),
    jump: jumpIn(options, note),
  };
  for (const key of ["address", "user", "jump"] as const) {
    const word = words[key];
    if (word === undefined || SSH_WORDS[key][0].test(word)) continue;
    throw new Rejection(`${quoted(word)} is not valid as its ${key}`);
  }
  for (const key of Object.keys(vars)) {
    const cure = NOT_CARRIED.find(([pattern]) => pattern.test(key))?.[1];
    if (cure) note(`${key} was left out; ${cure}`);
  }
  const { address, user, jump } = words;
  return { address, ...port && { port: Number(port) }, ...user && { user }, ...jump && { jump } };
}

/** `dir` is the inventory's folder. Variables apply in Ansible's own order. */
export function ansibleHosts(tree: AnsibleTree, dir: string): FoundHosts {
  const notes = new Set<string>();
  const note: Note = (text) => void notes.add(text);
  tree.group("all");
  const groups = tree.ordered().map((name) => ({
    hosts: tree.hostsUnder(name),
    inline: tree.group(name).vars,
    beside: variablesBeside(join(dir, "group_vars"), name, note),
  }));
  const found: FoundHosts = { hosts: new Map(), groups: new Map(), skipped: [], notes: [] };
  for (const [name, own] of tree.hosts) {
    const its = groups.filter(({ hosts }) => hosts.has(name));
    const layers = [
      ...its.map(({ inline }) => inline),
      ...its.map(({ beside }) => beside),
      own,
      variablesBeside(join(dir, "host_vars"), name, note),
    ];
    try {
      found.hosts.set(
        name,
        entryOf(name, Object.fromEntries(layers.flatMap(Object.entries)), note),
      );
    } catch (thrown) {
      if (!(thrown instanceof Rejection)) throw thrown;
      found.skipped.push({ source: name, reason: thrown.message });
    }
  }
  for (const [name, { hosts, children }] of tree.groups) {
    const members = name === "all" ? [...tree.hosts.keys()] : [...hosts, ...children];
    if (name !== "ungrouped") found.groups.set(name, members);
  }
  return { ...found, notes: [...notes] };
}

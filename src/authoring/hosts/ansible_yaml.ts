/** An inventory in YAML, or the JSON that `ansible-inventory --list` prints. */
import { isTable } from "../../core/data.ts";
import { messageOf } from "../../core/errors.ts";
import { Rejection } from "../../core/rejection.ts";
import { quoted } from "../../core/text.ts";
import { parseYamlFile } from "../../output/parse/yaml_library.ts";
import { AnsibleTree, type Variables } from "./ansible_tree.ts";
import { unreadable } from "./found.ts";

const MOST_DEPTH = 100;

/** A mapping; or, as Ansible also takes them, one name or a list of names. */
function entriesOf(value: unknown, what: string): [string, unknown][] {
  if (value === null || value === undefined) return [];
  if (isTable(value)) return Object.entries(value);
  const names = [value].flat();
  if (names.every((name) => typeof name === "string")) return names.map((name) => [name, null]);
  throw new Rejection(`${what} must be a mapping`);
}

function variablesOf(value: unknown, owner: string): Variables {
  if (isTable(value) || value === null || value === undefined) return value ?? {};
  const fix = "write NAME: VALUE, with an ordinary space after the colon";
  throw new Rejection(`the variables of ${quoted(owner)} are not a mapping; ${fix}`);
}

function readGroup(tree: AnsibleTree, name: string, body: unknown, depth: number): void {
  if (depth > MOST_DEPTH) throw new Rejection("a group is among its own children");
  const group = tree.group(name);
  for (const [key, value] of entriesOf(body, `the group ${quoted(name)}`)) {
    if (!["hosts", "children", "vars"].includes(key)) {
      const fix = "a group holds only hosts, children and vars";
      throw new Rejection(`${quoted(key)} in the group ${quoted(name)} is not expected: ${fix}`);
    }
    if (key === "vars") group.vars = { ...group.vars, ...variablesOf(value, name) };
    for (const [inner, data] of entriesOf(value, `${key} of ${quoted(name)}`)) {
      if (key === "hosts") tree.addHosts(name, inner, variablesOf(data, inner));
      if (key !== "children") continue;
      group.children.add(inner);
      readGroup(tree, inner, data, depth + 1);
    }
  }
}

export function readYamlMapping(file: string, text: string): Variables {
  let data: unknown;
  try {
    data = parseYamlFile(text) ?? {};
  } catch (thrown) {
    // The rest of the library's message is an excerpt, which may hold a password.
    throw unreadable(file, `it is not valid YAML: ${messageOf(thrown).split(/:?\n/)[0]}`);
  }
  if (isTable(data)) return data;
  throw unreadable(file, "it must be a mapping");
}

export function readAnsibleYaml(file: string, text: string): AnsibleTree {
  const { _meta: meta, ...groups } = readYamlMapping(file, text);
  if (typeof groups.plugin === "string") {
    throw new Rejection(
      "it sets up a plugin; import what `ansible-inventory --list` prints for it",
    );
  }
  const tree = new AnsibleTree();
  for (const [name, body] of Object.entries(groups)) readGroup(tree, name, body, 0);
  for (const [name, vars] of entriesOf(isTable(meta) ? meta.hostvars : null, "_meta.hostvars")) {
    tree.addHosts("all", name, variablesOf(vars, name));
  }
  return tree;
}

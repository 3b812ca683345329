import { Rejection } from "../../core/rejection.ts";
import { quoted } from "../../core/text.ts";
import { AnsibleTree } from "./ansible_tree.ts";
import { splitWords, unreadable } from "./found.ts";

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:[#;].*)?$/;

/** The text is never quoted back, since it may be a password. */
function variable(text: string): [string, string] {
  const at = text.indexOf("=");
  if (at < 1) throw new Rejection("expected a variable, written as NAME=VALUE");
  const value = text.slice(at + 1).trim();
  const unquoted = /^(["'])(.*)\1(?:\s+[#;].*)?$/.exec(value)?.[2];
  return [text.slice(0, at).trim(), unquoted ?? value.replace(/^(\S+)\s+[#;].*/, "$1")];
}

function readEntry(tree: AnsibleTree, group: string, kind: string, line: string): void {
  if (kind === "vars") {
    const [name, value] = variable(line);
    tree.group(group).vars = { ...tree.group(group).vars, [name]: value };
    return;
  }
  const [name, ...rest] = splitWords(line) ?? [];
  if (name === undefined) throw new Rejection("a quote is not closed");
  if (kind === "hosts") return tree.addHosts(group, name, Object.fromEntries(rest.map(variable)));
  if (rest.length > 0) throw new Rejection("expected the name of one group");
  tree.group(group).children.add(name);
}

export function readAnsibleIni(file: string, text: string): AnsibleTree {
  const tree = new AnsibleTree();
  let [group, kind] = ["ungrouped", "hosts"];
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = raw.trim();
    if (/^([#;]|$)/.test(line)) continue;
    try {
      const section = SECTION.exec(line);
      if (!section && /^\[[^:]*\]$|^\[[^\]]*$/.test(line)) {
        throw new Rejection("a section is written as [group], with no space in its name");
      }
      if (!section) readEntry(tree, group, kind, line);
      else tree.group(([group, kind] = [section[1]!, section[2] ?? "hosts"])[0]!);
      if (!["hosts", "children", "vars"].includes(kind)) {
        throw new Rejection(`${quoted(kind)} is not a kind of section; use children or vars`);
      }
    } catch (thrown) {
      throw thrown instanceof Rejection ? unreadable(file, thrown.message, index + 1) : thrown;
    }
  }
  for (const [name, { children }] of tree.groups) {
    const missing = [...children].find((child) => !tree.groups.has(child));
    if (missing === undefined) continue;
    throw unreadable(file, `[${name}:children] names ${quoted(missing)}, which has no section`);
  }
  return tree;
}

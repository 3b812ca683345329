/** An Ansible inventory, whichever way it was written. */
import { Rejection } from "../../core/rejection.ts";
import { quoted } from "../../core/text.ts";
import { MOST_HOSTS } from "./found.ts";

export type Variables = Record<string, unknown>;

export interface Group {
  readonly hosts: Set<string>;
  readonly children: Set<string>;
  vars: Variables;
}

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

function tooMany(): Rejection {
  return new Rejection(`it names more than ${MOST_HOSTS} hosts; import a part of it at a time`);
}

/** `01:10`, `a:f`, or either with a step. */
function rangeOf(text: string): string[] {
  const [start = "", last = "", step = "1", extra] = text.split(":");
  const first = start || "0";
  const numeric = /^\d+$/.test(first) && /^\d+$/.test(last);
  const [from, to] = [first, last]
    .map((end) => numeric ? Number(end) : end.length === 1 ? LETTERS.indexOf(end) : -1);
  const width = /^0./.test(first) ? first.length : 0;
  const even = width === 0 || last.length === width;
  if (extra !== undefined || !/^[1-9]\d*$/.test(step) || from! < 0 || from! > to! || !even) {
    throw new Rejection(`${quoted(`[${text}]`)} is not a range, such as [01:10] or [a:f]`);
  }
  const length = Math.floor((to! - from!) / Number(step)) + 1;
  if (!(length <= MOST_HOSTS)) throw tooMany();
  return Array.from({ length }, (_, index) => from! + index * Number(step))
    .map((value) => numeric ? `${value}`.padStart(width, "0") : LETTERS[value]!);
}

function expand(pattern: string): string[] {
  return pattern.split(/\[([^[\]]*)\]/).reduce((names, part, index) => {
    const endings = index % 2 === 0 ? [part] : rangeOf(part);
    if (names.length * endings.length > MOST_HOSTS) throw tooMany();
    return names.flatMap((name) => endings.map((ending) => name + ending));
  }, [""]);
}

export class AnsibleTree {
  readonly hosts = new Map<string, Variables>();
  readonly groups = new Map<string, Group>();

  group(name: string): Group {
    const group = this.groups.get(name) ?? { hosts: new Set(), children: new Set(), vars: {} };
    this.groups.set(name, group);
    return group;
  }

  /** `pattern` may hold ranges, and end in a port. */
  addHosts(group: string, pattern: string, vars: Variables): void {
    if (pattern.length > 300) throw new Rejection(`${quoted(pattern)} is too long for a host`);
    const [, names = pattern, port] = /^\[([\da-f]*:[\da-f]*:[\da-f:.]*)\]:(\d+)$/i.exec(pattern) ??
      /^((?:[^:[\]]|\[[^[\]]*\])+):(\d+)$/.exec(pattern) ?? [];
    for (const name of expand(names)) {
      this.hosts.set(name, { ...this.hosts.get(name), ...port && { ansible_port: port }, ...vars });
      this.group(group).hosts.add(name);
    }
    if (this.hosts.size > MOST_HOSTS) throw tooMany();
  }

  /** Every group, in the order in which its variables apply: parents first, then by priority and name. */
  ordered(): string[] {
    const depths = new Map([...this.groups.keys()].map((name) => [name, name === "all" ? 0 : 1]));
    for (let round = 0, changed = true; changed; round++) {
      if (round > this.groups.size) throw new Rejection("a group is among its own children");
      changed = false;
      for (const [name, { children }] of this.groups) {
        for (const child of children) {
          if (depths.get(child)! > depths.get(name)!) continue;
          depths.set(child, depths.get(name)! + 1);
          changed = true;
        }
      }
    }
    const priority = (name: string): number =>
      Number(this.group(name).vars.ansible_group_priority ?? 1);
    return [...depths.keys()].sort((a, b) =>
      depths.get(a)! - depths.get(b)! || priority(a) - priority(b) || (a < b ? -1 : 1)
    );
  }

  /** The hosts of a group and of all beneath it. */
  hostsUnder(name: string): Set<string> {
    if (name === "all") return new Set(this.hosts.keys());
    const reached = new Set([name]);
    for (const group of reached) this.group(group).children.forEach((child) => reached.add(child));
    return new Set([...reached].flatMap((group) => [...this.group(group).hosts]));
  }
}

/** What a case needs in place of the operator's roots, scope and DNS, to repeat a real call. */
import { endsInSlash } from "../../core/args/path_rules.ts";
import type { ArgSpec, Signature } from "../../core/args/spec.ts";
import { isPathType } from "../../core/args/types.ts";
import { checkArgs, type Target } from "../../core/args/validate.ts";
import { itemsOf, mapValues, own, type Table } from "../../core/data.ts";
import type { Scope } from "../../core/net/scope.ts";
import type { Operation } from "../../manifest/contract.ts";
import { platform } from "../../platform/mod.ts";
import { isAbsolute, isInside, join, relative } from "../../platform/path.ts";
import { DEFAULT_ROOT, realForm } from "../../project/roots.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import type { Case } from "./keys.ts";

/** Written for a sensitive value, which a file of cases must not hold. */
const HIDDEN = "sensitive-value";

function scopeFor(targets: readonly Target[]): Scope | undefined {
  const scoped = targets.filter(({ scope }) => scope);
  if (scoped.length === 0) return undefined;
  const hosts = scoped.map(({ host }) => host);
  const rules = {
    allowed_domains: hosts.flatMap((host) => host.kind === "name" ? host.name : []),
    allowed_cidrs: hosts.flatMap(({ kind, text }) =>
      kind === "name" ? [] : kind === "cidr" ? text : `${text}/${text.includes(":") ? 128 : 32}`
    ),
    allow_internal: scoped[0]!.scope!.allow_internal ?? [],
  };
  return Object.fromEntries(Object.entries(rules).filter(([, list]) => list.length > 0));
}

/** The path as a case gives it. What it names, if that exists, is added to `files`. */
function portablePath(path: string, root: string, dir: string, files: Set<string>): string {
  const real = isAbsolute(path) ? realForm(path) : join(dir, path);
  if (!isInside(dir, real)) return path;
  const inner = relative(dir, real);
  const kind = platform.files.stat(real)?.kind;
  if (kind) files.add(`${root}/${inner}${kind === "dir" && inner ? "/" : ""}`);
  if (!isAbsolute(path)) return path;
  return `{_root:${root}}${inner && `/${inner}`}${endsInSlash(path) ? "/" : ""}`;
}

function withoutSensitive(text: string, line: NonNullable<Signature["line"]>): string {
  const spans = [...line.groups.values()].filter(({ definition }) => definition.sensitive)
    .flatMap(({ name }) => line.pattern.groups(text)?.get(name) || []);
  return spans.reduce((rest, value) => rest.replaceAll(value, HIDDEN), text);
}

export function standIns(
  operation: Operation,
  given: Table<unknown>,
  snapshot: Snapshot,
): Pick<Case, "args" | "files" | "scope"> {
  const files = new Set<string>();
  const portable = (value: unknown, { type, definition }: ArgSpec): unknown => {
    if (definition.sensitive) return HIDDEN;
    const root = definition.root ?? DEFAULT_ROOT;
    const dir = isPathType(type) ? own(snapshot.roots, root) : undefined;
    if (dir === undefined || typeof value !== "string") return value;
    if (root === DEFAULT_ROOT) files.add(`${root}/`);
    return portablePath(value, root, realForm(dir), files);
  };
  const present = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const args = mapValues(present, (value, name) => {
    const spec = operation.args.get(name);
    if (!spec) return value;
    if (operation.line && typeof value === "string") return withoutSensitive(value, operation.line);
    return Array.isArray(value) ? value.map((item) => portable(item, spec)) : portable(value, spec);
  });
  for (const spec of operation.args.values()) {
    if (!(spec.name in args)) itemsOf(spec.definition.default).forEach((p) => portable(p, spec));
  }
  const scope = scopeFor(checkArgs(operation, given, snapshot).targets);
  return { args, ...files.size > 0 && { files: [...files] }, ...scope && { scope } };
}

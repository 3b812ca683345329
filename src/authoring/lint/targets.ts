/** Rules about values that name a host or a file. */
import type { ArgSpec } from "../../core/args/spec.ts";
import { isNetworkType } from "../../core/args/types.ts";
import { own } from "../../core/data.ts";
import type { Contract } from "../../manifest/contract.ts";
import { textTokens } from "../../core/template/command.ts";
import { fill } from "../../core/template/placeholders.ts";
import { endsBeforeHost, guessKind } from "../guess_kind.ts";
import { programDialsOut, type Rule, tokensIn, writtenArgs } from "./subject.ts";

const HOST_TYPES = {
  url: "url",
  host: "scope_target",
  target: "scope_target",
  ip: "ip_address",
  cidr: "cidr",
};
const ESCAPING_PATHS = ["../a", "../a.txt", "a/../../b", "/etc/passwd", "/a/b.txt"];

function isOpenText({ type, definition }: ArgSpec): boolean {
  return ["string", "regex_match", "literal_text"].includes(type) && !definition.allowed;
}

/** For each use of an argument in argv, what stands before it in the same token. */
function leadsOf({ name }: ArgSpec, contract: Contract): string[] {
  return textTokens(tokensIn(contract)).flatMap((parts) =>
    parts.flatMap((part, index) =>
      typeof part === "object" && part.name === name ? [fill(parts.slice(0, index), () => "x")] : []
    )
  );
}

export const unscopedTarget: Rule = ({ contract }, report) => {
  // A browser has a scope of its own.
  if (contract.backend.network === "own_scope") return;
  for (const [{ name, type, definition }, at] of writtenArgs(contract)) {
    if (!isNetworkType(type) || definition.scope_check !== undefined || definition.allowed) {
      continue;
    }
    const retype = type === definition.type ? "" : `use type = "${type}" and `;
    report(
      at,
      `argument '${name}' is a network target, but is not checked against the scope`,
      `${retype}add scope_check = true; scope_check = false says that any target is meant`,
    );
  }
};

export const ignoredBlockInternal: Rule = ({ contract }, report) => {
  // In a request, any argument that sets it holds the URL's own host to it.
  if (contract.backend.network === "fixed_host") return;
  for (const [{ name, type, definition }, at] of writtenArgs(contract)) {
    if (!definition.block_internal || isNetworkType(type)) continue;
    report(
      [...at, "block_internal"],
      `block_internal on argument '${name}' blocks nothing: the type ${type} is no network target`,
      "use scope_target, url, ip_address or cidr, or remove block_internal",
    );
  }
};

export const undeclaredEgress: Rule = ({ contract }, report) => {
  const { tool } = contract.manifest;
  if (contract.egress || tool.network_egress === false || !programDialsOut(contract)) return;
  // Guards set by hand do the rule's work; a name that is only asked about needs just the scope.
  const targets = writtenArgs(contract).flatMap(([arg]) =>
    isNetworkType(arg.type) ? [arg.definition] : []
  );
  const guarded = targets.some((target) => target.block_internal) &&
    targets.every((target) => target.block_internal || target.scope_check);
  if (guarded) return;
  report(
    ["tool", "binary"],
    "this program reaches the network, but the egress rule does not know it",
    "add network_egress = true to [tool], and block_internal = true to each target; " +
      "network_egress = false says that no argument chooses the host that is dialled",
  );
};

export const stringAsHost: Rule = ({ contract }, report) => {
  // A request's host is fixed, so its arguments are only data.
  if (contract.backend.network) return;
  const dials = contract.egress ||
    (programDialsOut(contract) && contract.manifest.tool.network_egress !== false);
  for (const [arg, at] of writtenArgs(contract)) {
    const kind = leadsOf(arg, contract).some(endsBeforeHost) ? "in-url" : guessKind(arg.name);
    const type = kind === "in-url" ? HOST_TYPES.host : own(HOST_TYPES, kind ?? "");
    const likely = dials || kind === "in-url" || (kind !== "target" && !arg.pattern);
    if (!type || !likely || !isOpenText(arg)) continue;
    report(
      [...at, "type"],
      `argument '${arg.name}' names a host, but as text it meets no scope or host policy`,
      `use type = "${type}" with scope_check = true and block_internal = true`,
    );
  }
};

export const stringAsPath: Rule = ({ contract }, report) => {
  // Elsewhere the path is not one of this machine.
  if (!contract.command) return;
  for (const [arg, at] of writtenArgs(contract)) {
    const named = ["file", "dir", "path"].includes(guessKind(arg.name) ?? "");
    const leads = leadsOf(arg, contract);
    const inUrl = leads.length > 0 && leads.every((lead) => lead.includes("://"));
    const underFolder = leads.some((lead) => /^(?:-[\w-]+=)?(?:\.{0,2}|x)\/(?:.*\/)?$/.test(lead));
    const escapes = ESCAPING_PATHS.some((path) => arg.pattern?.matches(path) ?? true);
    if (!isOpenText(arg) || !escapes || inUrl || !(named || underFolder)) continue;
    if (contract.command.stdin?.name === arg.name || (!named && contract.egress)) continue;
    report(
      [...at, "type"],
      `argument '${arg.name}' names a file, but as text it may be absolute or climb with '..'`,
      'use type = "path" with a root',
    );
  }
};

export const unrootedPath: Rule = ({ contract, config }, report) => {
  if (!contract.command || own(config.roots, "default") !== undefined) return;
  for (const [arg, at] of writtenArgs(contract)) {
    if (arg.type !== "path" || arg.definition.root !== undefined) continue;
    // The end of a URL or of git's REV:PATH is no file here, and a root would make it absolute.
    const leads = leadsOf(arg, contract);
    if (leads.length > 0 && leads.every((lead) => lead.includes(":"))) continue;
    report(
      at,
      `the path argument '${arg.name}' has no root, so ${
        contract.command.section.cwd === undefined
          ? "it is looked for in an empty scratch folder"
          : "a symbolic link can lead it out of the folder"
      }`,
      `add root = "${contract.command.section.cwd ?? "workspace"}"`,
    );
  }
};

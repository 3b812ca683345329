/** Reads a file of cases, and refuses a case that could not fail. */
import { fromBase64 } from "../../core/encoding.ts";
import { parseAddress } from "../../core/net/range.ts";
import { checkScopeRules } from "../../core/net/scope.ts";
import { quoted, suggestion } from "../../core/text.ts";
import { checkValue } from "../../core/toml/check_keys.ts";
import { collectFindings } from "../../core/toml/findings.ts";
import { parseToml } from "../../core/toml/parse.ts";
import type { Source } from "../../core/toml/source.ts";
import type { Contract, Operation } from "../../manifest/contract.ts";
import { MANIFEST_SUFFIX } from "../../project/manifest_files.ts";
import {
  ANSWER_KEYS,
  type Case,
  type CaseFile,
  FILE_KEYS,
  RESULT_KEYS,
  SENT_KEYS,
} from "./keys.ts";

export const CASES_SUFFIX = ".test.toml";

type Fault = (key: string, message: string, help: string) => void;

export function casesFileOf(manifest: string): string {
  return manifest.replace(/(?:\.clad)?\.toml$|$/, CASES_SUFFIX);
}

export function manifestOf(casesFile: string): string {
  return casesFile.slice(0, -CASES_SUFFIX.length) + MANIFEST_SUFFIX;
}

export function operationFor({ command }: Case, { operations }: Contract): Operation | undefined {
  return operations.find(({ subCommand }) => subCommand === command);
}

function keysOf(test: Case, table: object): string[] {
  return Object.keys(table).filter((key) => key in test);
}

export function hasAnswer(test: Case): boolean {
  return keysOf(test, ANSWER_KEYS).length > 0;
}

function checkCall(test: Case, contract: Contract, fault: Fault): void {
  if (!operationFor(test, contract)) {
    const known = contract.operations.flatMap(({ subCommand }) => subCommand ?? []);
    const help = known.length === 0
      ? "remove command: this manifest has only one"
      : suggestion(test.command ?? "", known) ?? `set command to one of ${known.join(", ")}`;
    fault("command", "names no command of the manifest", help);
  }
  for (const path of test.files ?? []) {
    if (/^\w[\w.-]*\//.test(path) && !/(?:^|[/\\])\.\.(?:[/\\]|$)/.test(path)) continue;
    fault("files", `has the file ${quoted(path)}`, "write ROOT/PATH, with no '..'");
  }
  for (const address of Object.values(test.resolve ?? {})) {
    if (!parseAddress(address)) {
      fault("resolve", `resolves to ${quoted(address)}`, "give an address");
    }
  }
}

function checkExpectations(test: Case, fault: Fault): void {
  const [sent, answer, result] = [SENT_KEYS, ANSWER_KEYS, RESULT_KEYS].map((t) => keysOf(test, t));
  const [other] = [...sent!, ...answer!, ...result!];
  if (test.refused === "") fault("refused", "would pass on any refusal", "quote a part of it");
  if (test.refused !== undefined && other) {
    fault(other, `is refused, so it has no ${other}`, "make that a case of its own");
  } else if (test.refused === undefined && !other) {
    fault(
      "name",
      "expects nothing",
      "add argv or http_url, refused, or an output with its results",
    );
  } else if (result![0] && !hasAnswer(test)) {
    fault(result![0], `has ${result![0]}, but no output to get it from`, 'add output = "..."');
  }
  const { output, output_base64: encoded, results } = test;
  if (encoded !== undefined && (output !== undefined || fromBase64(encoded).length === 0)) {
    fault("output_base64", "must have either output, or Base64 in output_base64", "mend it");
  }
  try {
    if (typeof results === "string") JSON.parse(results);
  } catch {
    fault("results", "has results that are not JSON", "write JSON text, or a TOML table");
  }
}

/** Each case, with the file's `scope` and `resolve` where it has none of its own. */
export function parseCases(source: Source, contract: Contract): Case[] {
  const findings = collectFindings(source);
  const { version: _, case: written, ...shared } = checkValue(
    { kind: "table", keys: FILE_KEYS },
    parseToml(source, "invalid_manifest"),
    [],
    { findings, document: "file of cases" },
  ) as CaseFile;
  findings.settle("invalid_manifest");
  const cases = (written ?? []).map((test) => ({ ...shared, ...test }));
  checkScopeRules(shared.scope ?? {}, ["scope"], findings.error);
  const names = new Set<string>();
  for (const [index, test] of cases.entries()) {
    const fault: Fault = (key, message, help) =>
      findings.error(["case", `${index}`, key], `the case ${quoted(test.name)} ${message}`, help);
    if (names.has(test.name)) fault("name", "has the name of another", "rename it");
    names.add(test.name);
    checkScopeRules(written![index]!.scope ?? {}, ["case", `${index}`, "scope"], findings.error);
    checkCall(test, contract, fault);
    checkExpectations(test, fault);
  }
  findings.settle("invalid_manifest");
  return cases;
}

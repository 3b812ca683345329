/** `evidence list` and `evidence show`. */
import { ToolCladError } from "../../core/errors.ts";
import { counted, quoted, visible } from "../../core/text.ts";
import {
  type Call,
  type CallFilter,
  findCall,
  type Found,
  listCalls,
  type Listed,
  statusAndLimit,
} from "../../evidence/calls.ts";
import type { Chain } from "../../evidence/chain.ts";
import { hasFiles, reachFile, type Stored, storedFiles } from "../../evidence/outputs.ts";
import { noLedger } from "../../evidence/verify.ts";
import { EXIT, type Input, usageError } from "../command.ts";
import { print, printJson, printTable, warn } from "../print.ts";
import { type Evidence, timeFlag, withEvidence } from "./options.ts";

/** What ties a record into the chain, or heads the call; only `--json` repeats these. */
const UNSHOWN = "ledger_version seq time kind scan_id tool prev prev_end signature hash".split(" ");

function filterOf(input: Input): CallFilter {
  const refuse = (flag: string, rule: string): never => {
    throw usageError(`--${flag} takes ${rule}, not ${quoted(input.text(flag)!)}`);
  };
  return {
    ...statusAndLimit(input.text("status"), input.text("limit") ?? "100", Infinity, refuse),
    tool: input.text("tool"),
    principal: input.text("principal"),
    host: input.text("host"),
    since: timeFlag(input, "since"),
    until: timeFlag(input, "until"),
  };
}

function warnOfFault({ fault }: Chain): void {
  if (fault) warn(`the ledger does not verify: ${fault.message}`);
}

function hostOf({ host, hosts }: Call): string {
  return host ?? (hosts ? `(${counted(hosts.length, "host")})` : "-");
}

export function list(input: Input, [bundle]: readonly string[]): Promise<number> {
  const filter = filterOf(input);
  return withEvidence(input, bundle, async ({ root, database }) => {
    if (database) {
      const { listAll } = await import("./replicas.ts");
      return printCalls(input, await listAll(input, database, root, filter), "the database");
    }
    const listed = await listCalls(root, filter, input.signal);
    warnOfFault(listed.chain);
    if (bundle !== undefined && listed.chain.records === 0) throw noLedger(root);
    return printCalls(input, listed, visible(root));
  });
}

function printCalls(input: Input, { calls, total }: Listed, where: string): number {
  if (input.json) printJson({ calls, total });
  else if (total === 0) print(`no such calls are recorded in ${where}`);
  else {
    const columns: Record<string, (call: Call) => string> = {
      TIME: (call) => call.time,
      SCAN_ID: (call) => call.scan_id,
      STATUS: (call) => call.status,
      PRINCIPAL: (call) => call.principal ?? "-",
      TOOL: (call) => call.tool,
      ...calls.some((call) => call.host ?? call.hosts) && { HOST: hostOf },
      ...calls.some((call) => call.replica) && { REPLICA: (call) => call.replica ?? "-" },
    };
    const cells = Object.values(columns);
    printTable([Object.keys(columns), ...calls.map((call) => cells.map((cell) => cell(call)))]);
    if (total > calls.length) print(`the newest ${calls.length} of ${total}; --limit shows more`);
  }
  return EXIT.ok;
}

function requirePrintable(value: unknown, depth = 0): void {
  if (depth > 500) {
    throw new ToolCladError("io_error", "the call's records nest too deeply to show");
  }
  if (typeof value !== "object" || value === null) return;
  for (const inner of Object.values(value)) requirePrintable(inner, depth + 1);
}

/** `elsewhere` says where the call's files are, if they are not in this evidence root. */
type Located = Found & { readonly call: Call; readonly elsewhere?: string | undefined };

async function locate(input: Input, { root, database }: Evidence, id: string): Promise<Located> {
  const unknown = (where: string, pruned: boolean): ToolCladError => {
    const hint = pruned ? "; it may have been pruned" : "";
    return new ToolCladError("not_found", `no call ${quoted(id)} is recorded in ${where}${hint}`);
  };
  if (database) {
    const { findInAll } = await import("./replicas.ts");
    const { call, chain, chains, ...found } = await findInAll(input, database, root, id);
    if (call && chain) return { ...found, call, chain };
    throw unknown("the database", chains.some(({ row }) => row?.prunedThrough));
  }
  const { call, records, chain } = await findCall(root, id, input.signal);
  warnOfFault(chain);
  if (call) return { call, records, chain };
  throw unknown(quoted(root), chain.prunes.length > 0);
}

export function show(input: Input, [scanId, bundle]: readonly string[]): Promise<number> {
  return withEvidence(
    input,
    bundle,
    async (evidence) => printCall(input, evidence.root, await locate(input, evidence, scanId!)),
  );
}

function printCall(input: Input, root: string, located: Located): number {
  const { call, records, chain, elsewhere } = located;
  requirePrintable(records);
  const stored = records.filter((record): record is typeof record & Stored => hasFiles(record));
  const files = stored.flatMap((record) =>
    storedFiles(record).map(({ what, path }) => {
      const absent = elsewhere ? `${path} in ${elsewhere}` : "missing";
      const gone = chain.deleted.covers(record.seq) ? "deleted by retention" : absent;
      return { what, file: elsewhere ? undefined : reachFile(root, path), gone };
    })
  );
  if (input.json) {
    const paths = Object.fromEntries(files.map(({ what, file }) => [`${what}_file`, file ?? null]));
    printJson({ ...call, output_file: null, ...paths, records });
    return EXIT.ok;
  }
  const rows = [["call", call.scan_id], ["tool", call.tool], ["status", call.status]];
  if (call.chain) rows.push(["replica", call.replica ?? "-"], ["chain", call.chain]);
  for (const { what, file, gone } of files) rows.push([what, file ?? gone]);
  for (const record of records) {
    rows.push([], [record.kind, `record ${record.seq}, ${record.time}`]);
    for (const [key, value] of Object.entries(record)) {
      if (UNSHOWN.includes(key)) continue;
      rows.push([`  ${key}`, typeof value === "string" ? value : JSON.stringify(value)]);
    }
  }
  // Not a table: one long value would pad every other line.
  for (const [label = "", value = ""] of rows) {
    print(`${visible(label).padEnd(16)} ${visible(value)}`.trimEnd());
  }
  return EXIT.ok;
}

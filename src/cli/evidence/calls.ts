/** `evidence list` and `evidence show`. */
import { ToolCladError } from "../../core/errors.ts";
import { counted, quoted, visible } from "../../core/text.ts";
import {
  type Call,
  CALL_STATUSES,
  type CallFilter,
  findCall,
  listCalls,
} from "../../evidence/calls.ts";
import type { Chain } from "../../evidence/chain.ts";
import { hasFiles, reachFile, type Stored, storedFiles } from "../../evidence/outputs.ts";
import { noLedger } from "../../evidence/verify.ts";
import { EXIT, type Input, usageError } from "../command.ts";
import { print, printJson, printTable, warn } from "../print.ts";
import { folderToRead, timeFlag } from "./options.ts";

/** What ties a record into the chain, or heads the call; only `--json` repeats these. */
const UNSHOWN = "ledger_version seq time kind scan_id tool prev prev_end signature hash".split(" ");

function filterOf(input: Input): CallFilter {
  const status = input.text("status");
  if (status !== undefined && !CALL_STATUSES.includes(status)) {
    throw usageError(`--status takes one of ${CALL_STATUSES.join(", ")}, not ${quoted(status)}`);
  }
  const limit = input.text("limit") ?? "100";
  if (!/^[1-9]\d*$/.test(limit)) {
    throw usageError(`--limit takes a whole number above 0, not ${quoted(limit)}`);
  }
  return {
    tool: input.text("tool"),
    principal: input.text("principal"),
    host: input.text("host"),
    status,
    since: timeFlag(input, "since"),
    until: timeFlag(input, "until"),
    limit: Number(limit),
  };
}

function warnOfFault({ fault }: Chain): void {
  if (fault) warn(`the ledger does not verify: ${fault.message}`);
}

function hostOf({ host, hosts }: Call): string {
  return host ?? (hosts ? `(${counted(hosts.length, "host")})` : "-");
}

export async function list(input: Input, [bundle]: readonly string[]): Promise<number> {
  const filter = filterOf(input);
  const root = folderToRead(input, bundle);
  const { calls, total, chain } = await listCalls(root, filter, input.signal);
  warnOfFault(chain);
  if (bundle !== undefined && chain.records === 0) throw noLedger(root);
  if (input.json) printJson({ calls, total });
  else if (total === 0) print(`no such calls are recorded in ${visible(root)}`);
  else {
    const onHosts = calls.some((call) => call.host ?? call.hosts);
    printTable([
      ["TIME", "SCAN_ID", "STATUS", "PRINCIPAL", "TOOL", ...onHosts ? ["HOST"] : []],
      ...calls.map((call) => {
        const row = [call.time, call.scan_id, call.status, call.principal ?? "-", call.tool];
        return onHosts ? [...row, hostOf(call)] : row;
      }),
    ]);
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

export async function show(input: Input, [scanId, bundle]: readonly string[]): Promise<number> {
  const root = folderToRead(input, bundle);
  const { call, records, chain } = await findCall(root, scanId!, input.signal);
  warnOfFault(chain);
  if (!call) {
    const hint = chain.prunes.length > 0 ? "; it may have been pruned" : "";
    throw new ToolCladError(
      "not_found",
      `no call ${quoted(scanId!)} is recorded in ${quoted(root)}${hint}`,
    );
  }
  requirePrintable(records);
  const stored = records.filter((record): record is typeof record & Stored => hasFiles(record));
  const files = stored.flatMap((record) =>
    storedFiles(record).map(({ what, path }) => {
      const gone = chain.deleted.covers(record.seq) ? "deleted by retention" : "missing";
      return { what, file: reachFile(root, path), gone };
    })
  );
  if (input.json) {
    const paths = Object.fromEntries(files.map(({ what, file }) => [`${what}_file`, file ?? null]));
    printJson({ ...call, output_file: null, ...paths, records });
    return EXIT.ok;
  }
  const rows = [["call", call.scan_id], ["tool", call.tool], ["status", call.status]];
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

/** From each host's ending to the one envelope of the call. */
import type { Outcome } from "../../backends/runner.ts";
import { mapValues, type Table } from "../../core/data.ts";
import { utf8 } from "../../core/encoding.ts";
import { type Envelope, ENVELOPE_VERSION, type HostResult } from "../../core/envelope.ts";
import { messageOf } from "../../core/errors.ts";
import { counted } from "../../core/text.ts";
import { storeOutput } from "../../evidence/store.ts";
import { redactorFor } from "../../output/redact/values.ts";
import { platform } from "../../platform/mod.ts";
import { shownCommand, shownConfinement } from "../describe.ts";
import type { Finalized } from "../finalize.ts";
import type { Ran } from "../run.ts";

/** A child's envelope, or why it has none. */
export type Ending = Partial<Omit<Envelope, "status">> & Pick<HostResult, "status" | "scan_id">;

interface Gathered extends Outcome {
  readonly endings: Table<Ending>;
}

const MOST_NAMED = 5;
const CAUSE_LENGTH = 600;

function listed(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function verdictOn(endings: [string, Ending][]): Pick<Outcome, "status" | "error"> {
  if (endings.every(([, { status }]) => status === "success")) return { status: "success" };
  const failed = endings.filter(([, { status }]) => status !== "success" && status !== "skipped");
  const [first] = failed;
  if (!first) return { status: "error", error: "the call was cancelled" };
  const skipped = endings.filter(([, { status }]) => status === "skipped").length;
  const cause = `on ${first[0]}: ${(first[1].error ?? first[1].status).slice(0, CAUSE_LENGTH)}`;
  const count = `failed on ${failed.length} of ${counted(endings.length, "host")} ` +
    `(${listed(failed.map(([name]) => name))})${skipped > 0 ? `, and skipped ${skipped}` : ""}`;
  return {
    status: failed.every(([, { status }]) => status === "timeout") ? "timeout" : "error",
    error: endings.length === 1 ? cause : `${count}; ${cause}`,
  };
}

/** Each sentence once, with the hosts that it is true of. */
function warningsOf(endings: [string, Ending][]): string[] {
  const hostsBy = new Map<string, string[]>();
  for (const [name, { warnings = [] }] of endings) {
    for (const text of warnings) hostsBy.set(text, [...hostsBy.get(text) ?? [], name]);
  }
  return [...hostsBy].map(([text, names]) => `On ${listed(names)}: ${text}`);
}

/** The parent's own output names each child and its digest, and so vouches for them all. */
export function outcomeOf(children: readonly { name: string }[], ended: Ending[]): Gathered {
  const entries = children.map(({ name }, index): [string, Ending] => [name, ended[index]!]);
  const endings = Object.fromEntries(entries);
  const hosts = mapValues(
    endings,
    ({ status, scan_id, output_hash }) => ({ status, scan_id, output_hash }),
  );
  const output = utf8(`${JSON.stringify({ version: 1, hosts })}\n`);
  return { ...verdictOn(entries), warnings: warningsOf(entries), output, endings };
}

function hostResult(ending: Ending, shown: string): HostResult {
  const { status, scan_id, command, exit_code, stderr, error, warnings, results = {} } = ending;
  return {
    status,
    scan_id,
    ...command !== undefined && command !== shown && { command },
    ...exit_code !== undefined && { exit_code },
    ...stderr && { stderr },
    ...error && { error },
    ...warnings && { warnings },
    results,
  };
}

/** The parent's finalize stage. Its children's results have been redacted and parsed already. */
export async function gather({ plan, outcome, startedAt, durationMs }: Ran): Promise<Finalized> {
  const { endings, output, warnings = [] } = outcome as Gathered;
  let { status, error } = outcome;
  const stored = await storeOutput(plan, output).catch((thrown) => {
    error = `the tool ran (${status}), but its summary could not be stored: ${messageOf(thrown)}`;
    status = "error";
    return false;
  });
  const { command } = shownCommand(plan, redactorFor(plan));
  const any = (key: keyof Ending): boolean => Object.values(endings).some((ending) => ending[key]);
  const envelope: Envelope = {
    envelope_version: ENVELOPE_VERSION,
    status,
    scan_id: plan.scanId,
    tool: plan.operation.name,
    command,
    timestamp: new Date(startedAt).toISOString(),
    duration_ms: Math.round(durationMs),
    ...error && { error },
    ...warnings.length > 0 && { warnings: [...warnings] },
    output_hash: `sha256:${platform.sha256(output)}`,
    ...any("output_truncated") && { output_truncated: true },
    ...any("redacted") && { redacted: true },
    confinement: shownConfinement(plan),
    results: { hosts: mapValues(endings, (ending) => hostResult(ending, command)) },
  };
  return { envelope, stored };
}

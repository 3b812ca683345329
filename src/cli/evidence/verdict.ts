/** What `verify`, `prune` and `export` say of one chain. */
import { counted } from "../../core/text.ts";
import type { PruneEntry } from "../../evidence/record.ts";
import type { Verdict } from "../../evidence/verify.ts";

export function pruneFacts({ before, through_seq, calls, damaged_outputs }: PruneEntry): object {
  return { before, through_seq, calls, damaged_outputs };
}

function describeDamage(outputs: number): string {
  return outputs > 0 ? `; ${counted(outputs, "output")} had already been changed or removed` : "";
}

export function describePrune({ before, through_seq, calls, damaged_outputs }: PruneEntry): string {
  return `${counted(calls, "call")} from before ${before}, up to record ${through_seq}` +
    describeDamage(damaged_outputs);
}

export function describeCounts({ records, outputs }: Pick<Verdict, "records" | "outputs">): string {
  return `${counted(records, "record")} and ${counted(outputs, "output")}`;
}

function describeSignatures({ signedFrom, records, head }: Verdict, checked: boolean): string {
  if (signedFrom === undefined) return "none";
  if (!checked) return "not checked; give the public key with --key";
  return head.seq - signedFrom + 1 === records
    ? "every record is signed by a given key"
    : `valid from record ${signedFrom} on; the records before it are UNSIGNED`;
}

function describeExpiry({ expired, deleted: { alone } }: Verdict): string[] {
  if (!expired) return [];
  const { before, outputs_through, damaged_outputs } = expired;
  const which = [
    ...outputs_through
      ? [`the outputs from before ${before}, up to record ${outputs_through}`]
      : [],
    ...alone.size > 0 ? [`${counted(alone.size, "output")} too large to keep`] : [],
  ].join(", and ");
  return [`expired: ${which}${describeDamage(damaged_outputs)}`];
}

/** The lines that follow `OK` or `FAILED`. The head of a faulty chain is not worth saving. */
export function verdictLines(verdict: Verdict, head: string, checked: boolean): string[] {
  const { fault, skipped, prunes } = verdict;
  const lines = prunes.map((prune) => `pruned: at ${prune.time}, ${describePrune(prune)}`);
  lines.push(...describeExpiry(verdict));
  if (fault) return lines;
  if (skipped > 0) {
    lines.push(`skipped: ${counted(skipped, "line")} of interrupted or overtaken writes`);
  }
  return [...lines, `signatures: ${describeSignatures(verdict, checked)}`, `head: ${head}`];
}

/** The same, for `--json`. */
export function verdictFacts(verdict: Verdict, head: string | null, checked: boolean): object {
  const { fault, records, outputs, skipped, prunes, expired, deleted, signedFrom } = verdict;
  return {
    fault: fault ?? null,
    head: fault ? null : head,
    records,
    outputs,
    skipped_lines: skipped,
    signed_from: signedFrom ?? null,
    signatures_checked: checked,
    prunes: prunes.map((prune) => ({ seq: prune.seq, time: prune.time, ...pruneFacts(prune) })),
    ...expired && { expired: { ...expired, too_large: deleted.alone.size } },
  };
}

/** `evidence verify`, `evidence prune` and `evidence export`. */
import { counted, quoted, visible } from "../../core/text.ts";
import { bundleHead, exportBundle } from "../../evidence/bundle.ts";
import { pruneLedger } from "../../evidence/prune.ts";
import type { Head, PruneEntry } from "../../evidence/record.ts";
import { loadSignatureCheck } from "../../evidence/signatures.ts";
import { formatHead, parseHead, type Verdict, verifyLedger } from "../../evidence/verify.ts";
import { platform } from "../../platform/mod.ts";
import { resolve } from "../../platform/path.ts";
import { EXIT, type Input, usageError } from "../command.ts";
import { print, printJson, warn } from "../print.ts";
import { ago, folderToRead, projectEvidence } from "./options.ts";

function pruneFacts({ before, through_seq, calls, damaged_outputs }: PruneEntry): object {
  return { before, through_seq, calls, damaged_outputs };
}

function describeDamage(outputs: number): string {
  return outputs > 0 ? `; ${counted(outputs, "output")} had already been changed or removed` : "";
}

function describePrune({ before, through_seq, calls, damaged_outputs }: PruneEntry): string {
  return `${counted(calls, "call")} from before ${before}, up to record ${through_seq}` +
    describeDamage(damaged_outputs);
}

function describeSignatures({ signedFrom, records, head }: Verdict, checked: boolean): string {
  if (signedFrom === undefined) return "none";
  if (!checked) return "not checked; give the public key with --key";
  return head.seq - signedFrom + 1 === records
    ? "every record is signed by a given key"
    : `valid from record ${signedFrom} on; the records before it are UNSIGNED`;
}

function report(input: Input, folder: string, verdict: Verdict): number {
  const { fault, records, outputs, skipped, prunes, expired, deleted, signedFrom } = verdict;
  const checked = input.has("key");
  // The head of a faulty ledger is not worth saving.
  const head = fault ? null : formatHead(verdict.head);
  if (input.json) {
    printJson({
      ok: !fault,
      dir: folder,
      fault: fault ?? null,
      head,
      records,
      outputs,
      skipped_lines: skipped,
      signed_from: signedFrom ?? null,
      signatures_checked: checked,
      prunes: prunes.map((prune) => ({ seq: prune.seq, time: prune.time, ...pruneFacts(prune) })),
      ...expired && { expired: { ...expired, too_large: deleted.alone.size } },
    });
  } else {
    const intact = `${counted(records, "record")} and ${counted(outputs, "output")} verify`;
    print(fault ? `FAILED: ${fault.message}` : `OK: ${intact} in ${visible(folder)}`);
    for (const prune of prunes) print(`pruned: at ${prune.time}, ${describePrune(prune)}`);
    if (expired) {
      const { before, outputs_through, damaged_outputs } = expired;
      const which = [
        ...outputs_through
          ? [`the outputs from before ${before}, up to record ${outputs_through}`]
          : [],
        ...deleted.alone.size > 0
          ? [`${counted(deleted.alone.size, "output")} too large to keep`]
          : [],
      ].join(", and ");
      print(`expired: ${which}${describeDamage(damaged_outputs)}`);
    }
    if (!fault) {
      if (skipped > 0) {
        print(`skipped: ${counted(skipped, "line")} of interrupted or overtaken writes`);
      }
      print(`signatures: ${describeSignatures(verdict, checked)}\nhead: ${head}`);
    }
  }
  return fault ? EXIT.refused : EXIT.ok;
}

function savedHead(text: string): Head {
  const head = parseHead(text);
  if (head) return head;
  throw usageError(`--head takes NUMBER:HASH, as 'evidence verify' prints it, not ${quoted(text)}`);
}

export async function verify(input: Input, [bundle]: readonly string[]): Promise<number> {
  const heads = input.all("head").map(savedHead);
  const folder = folderToRead(input, bundle);
  const exportedAt = bundleHead(folder);
  if (exportedAt) heads.push(exportedAt);
  const checkSignature = input.has("key") ? await loadSignatureCheck(input.all("key")) : undefined;
  const verdict = await verifyLedger(folder, { heads, checkSignature, signal: input.signal });
  return report(input, folder, verdict);
}

export async function exportTo(input: Input, [name]: readonly string[]): Promise<number> {
  const bundle = resolve(platform.cwd(), name!);
  return report(
    input,
    bundle,
    await exportBundle(projectEvidence(input).root, bundle, input.signal),
  );
}

export async function prune(input: Input): Promise<number> {
  const before = ago(input.text("older-than") ?? "");
  if (!before) {
    throw usageError("prune needs --older-than with an age such as 90d (s, m, h, d or w)");
  }
  const { root, config } = projectEvidence(input);
  const entry = await pruneLedger(root, config, before, input.signal, warn);
  if (input.json) printJson({ pruned: entry ? pruneFacts(entry) : null });
  else print(entry ? `pruned ${describePrune(entry)}` : `no call in ${visible(root)} is that old`);
  return EXIT.ok;
}

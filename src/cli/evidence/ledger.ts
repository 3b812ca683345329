/** `evidence verify`, `evidence prune` and `evidence export`. */
import { quoted, visible } from "../../core/text.ts";
import { bundleHead, exportBundle } from "../../evidence/bundle.ts";
import { pruneLedger } from "../../evidence/prune.ts";
import { loadSignatureCheck } from "../../evidence/signatures.ts";
import {
  type ChainHead,
  formatHead,
  parseHead,
  type Verdict,
  verifyLedger,
} from "../../evidence/verify.ts";
import { platform } from "../../platform/mod.ts";
import { resolve } from "../../platform/path.ts";
import { EXIT, type Input, usageError } from "../command.ts";
import { print, printJson, warn } from "../print.ts";
import { ago, projectEvidence, withEvidence } from "./options.ts";
import {
  describeCounts,
  describePrune,
  pruneFacts,
  verdictFacts,
  verdictLines,
} from "./verdict.ts";

function report(input: Input, folder: string, verdict: Verdict): number {
  const { fault } = verdict;
  const [head, checked] = [formatHead(verdict.head), input.has("key")];
  if (input.json) printJson({ ok: !fault, dir: folder, ...verdictFacts(verdict, head, checked) });
  else {
    const intact = `${describeCounts(verdict)} verify in ${visible(folder)}`;
    print(fault ? `FAILED: ${fault.message}` : `OK: ${intact}`);
    verdictLines(verdict, head, checked).forEach(print);
  }
  return fault ? EXIT.refused : EXIT.ok;
}

function savedHead(text: string): ChainHead {
  const head = parseHead(text);
  if (head) return head;
  throw usageError(`--head takes NUMBER:HASH, as 'evidence verify' prints it, not ${quoted(text)}`);
}

function refuseIgnore(input: Input): void {
  if (!input.has("ignore")) return;
  throw usageError("--ignore names a chain in the database, so it needs [state] and no bundle");
}

export async function verify(input: Input, [bundle]: readonly string[]): Promise<number> {
  const heads = input.all("head").map(savedHead);
  const checkSignature = input.has("key") ? await loadSignatureCheck(input.all("key")) : undefined;
  const options = { heads, checkSignature, signal: input.signal };
  return withEvidence(input, bundle, async ({ root, database }) => {
    if (database) return (await import("./replicas.ts")).verifyAll(input, database, root, options);
    refuseIgnore(input);
    const exportedAt = bundleHead(root);
    if (exportedAt) heads.push(exportedAt);
    return report(input, root, await verifyLedger(root, options));
  });
}

export async function exportTo(input: Input, [name]: readonly string[]): Promise<number> {
  const bundle = resolve(platform.cwd(), name!);
  const { root, config } = projectEvidence(input);
  if (config.state?.postgres !== undefined) {
    warn("a bundle holds this machine's chain only; export on each replica for all of them");
  }
  return report(input, bundle, await exportBundle(root, bundle, input.signal));
}

export function prune(input: Input): Promise<number> {
  const before = ago(input.text("older-than") ?? "");
  if (!before) {
    throw usageError("prune needs --older-than with an age such as 90d (s, m, h, d or w)");
  }
  const { config } = projectEvidence(input);
  return withEvidence(input, undefined, async ({ root, database }) => {
    if (!database) refuseIgnore(input);
    const { entry, dropped } = database
      ? await (await import("./replicas.ts")).pruneAll(input, database, root, config, before)
      : { entry: await pruneLedger(root, config, before, input.signal, warn), dropped: undefined };
    if (input.json) printJson({ pruned: entry ? pruneFacts(entry) : null, chains: dropped });
    else {
      print(entry ? `pruned ${describePrune(entry)}` : `no call in ${visible(root)} is that old`);
      for (const { chain, replica } of dropped ?? []) {
        print(`pruned all of chain ${visible(chain)} of ${visible(replica)} from the database`);
      }
    }
    return EXIT.ok;
  });
}

import { ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { type Chain, earliest, type Fault } from "./chain.ts";
import { checkOutput, hasFiles } from "./outputs.ts";
import { signedBytes } from "./read_record.ts";
import { deletedSince, Deletions } from "./reader.ts";
import type { Head, LedgerRecord } from "./record.ts";
import { ledgerDir, listSegments } from "./segments.ts";
import type { SignatureCheck } from "./signatures.ts";
import { type Walk, walkLedger } from "./walk.ts";

export const CHAIN_ID_LENGTH = 16;

/** A saved head. Among replicas, it says whose chain it is of; one folder has only one chain. */
export type ChainHead = Head & { readonly chain?: string };

export interface VerifyOptions {
  /** Heads that were saved earlier. Each must still be in the chain. */
  readonly heads?: readonly ChainHead[] | undefined;
  readonly checkSignature?: SignatureCheck | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Verdict extends Chain {
  /** How many stored outputs were found intact. */
  readonly outputs: number;
  /** The first record that has a signature, whether or not it was checked. */
  readonly signedFrom: number | undefined;
}

/** A head as it is printed and saved. */
export function formatHead({ seq, hash }: Head): string {
  return `${seq}:${hash}`;
}

export function isChainId(text: unknown): text is string {
  return typeof text === "string" && text.length === CHAIN_ID_LENGTH && /^[0-9a-f]+$/.test(text);
}

export function parseHead(text: string): ChainHead | undefined {
  const [, chain, seq, hash] = /^(?:(\w+):)?([1-9]\d{0,14}):([0-9a-f]{64})$/.exec(text) ?? [];
  if (!hash || (chain !== undefined && !isChainId(chain))) return undefined;
  return { seq: Number(seq), hash, ...chain && { chain } };
}

function checkHead(
  { seq, hash }: Head,
  found: string | undefined,
  chain: Chain,
): Fault | undefined {
  found ??= chain.prunes.find((prune) => prune.through_seq === seq)?.through_hash;
  if (found === hash) return undefined;
  const fault = (message: string, at = seq): Fault => ({ kind: "head", seq: at, message });
  if (found) return fault(`record ${seq} is not the saved head: the ledger was rewritten`);
  if (seq <= chain.prunedThrough) {
    return fault(
      `the saved head, record ${seq}, was pruned and cannot be checked; give a later one`,
    );
  }
  const last = chain.head.seq;
  return seq > last
    ? fault(
      `the tail was cut: the saved head is record ${seq}, but the ledger ends at ${last}`,
      last + 1,
    )
    : fault(`the saved head, record ${seq}, was removed`);
}

async function checkSigned(
  { seq, signature }: LedgerRecord,
  line: Uint8Array,
  check: SignatureCheck,
): Promise<Fault | undefined> {
  if (signature && await check(signedBytes(line, signature), signature)) return undefined;
  const what = signature
    ? "is not signed by the given key"
    : "is unsigned, but follows signed records";
  return { kind: "signature", seq, message: `record ${seq} ${what}` };
}

/** One reading of a chain. It checks the outputs under `stored.root`, but for those that are gone. */
export async function verifyChain(
  walk: Walk,
  { heads = [], checkSignature }: VerifyOptions,
  stored?: { readonly root: string; readonly gone: Deletions },
): Promise<Verdict> {
  const found = new Map<number, string | undefined>(heads.map(({ seq }) => [seq, undefined]));
  let outputs = 0;
  let signedFrom: number | undefined;
  let outputFault: Fault | undefined;
  let signatureFault: Fault | undefined;

  const chain = await walk(async (record, line) => {
    if (found.has(record.seq)) found.set(record.seq, record.hash);
    if (stored && !outputFault && !stored.gone.covers(record.seq) && hasFiles(record)) {
      outputFault = await checkOutput(stored.root, record);
      if (!outputFault) outputs++;
    }
    if (record.signature !== undefined) signedFrom ??= record.seq;
    if (!checkSignature || signedFrom === undefined || signatureFault) return;
    signatureFault = await checkSigned(record, line, checkSignature);
  });

  if (checkSignature && signedFrom === undefined) {
    const message = "no record is signed; was [evidence] signing_key set?";
    signatureFault = { kind: "signature", seq: chain.head.seq, message };
  }
  const headFaults = heads.map((head) => checkHead(head, found.get(head.seq), chain));
  const fault = earliest(chain.fault, signatureFault, outputFault, ...headFaults);
  return { ...chain, outputs, signedFrom, fault };
}

/** Checks the chain and every stored output under an evidence root, or in a bundle. */
export async function verifyLedger(root: string, options: VerifyOptions = {}): Promise<Verdict> {
  const listing = (): string => listSegments(ledgerDir(root)).join();
  const walk: Walk = (visit) => walkLedger(root, visit, options.signal);
  for (let gone = new Deletions(), round = 1;; round++) {
    const before = listing();
    const verdict = await verifyChain(walk, options, { root, gone });
    const { fault, records, deleted, head } = verdict;
    // A prune that is under way, or was killed, removes things ahead of the record that says so.
    const excused = fault && !gone.covers(fault.seq) && deleted.covers(fault.seq);
    const overtaken = fault?.kind === "output_removed" &&
      deletedSince(root, head.seq).covers(fault.seq);
    const moved = overtaken || ((fault || records === 0) && listing() !== before);
    if ((excused || moved) && round < 10) gone = deleted;
    else if (fault || records > 0) return verdict;
    else throw noLedger(root);
  }
}

export function noLedger(root: string): ToolCladError {
  return new ToolCladError("not_found", `there are no ledger records in ${quoted(root)}`);
}

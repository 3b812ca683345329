/** Where the console reads the ledger from. */
import {
  type CallFilter,
  findCall,
  type Found,
  listCalls,
  type Listed,
} from "../../evidence/calls.ts";
import type { Chain } from "../../evidence/chain.ts";
import { ledgerDir, listSegments, segmentPath } from "../../evidence/segments.ts";
import { formatHead, verifyLedger } from "../../evidence/verify.ts";
import { platform } from "../../platform/mod.ts";

/** What the page says of the ledger as a whole. */
export interface Summary {
  readonly verifies: boolean;
  readonly fault: string | undefined;
  readonly records: number;
  /** It changes whenever a record is added. */
  readonly head: string;
  /** With shared state: how many chains there are, and what limits what they show. */
  readonly chains?: number;
  readonly warnings?: readonly string[];
}

export interface LedgerSource {
  list(root: string, filter: CallFilter): Promise<Listed & { chain: Summary }>;
  /** `elsewhere` says where the call's files are, if another replica has them. */
  find(
    root: string,
    scanId: string,
  ): Promise<Omit<Found, "chain"> & { chain: Summary; elsewhere?: string | undefined }>;
  verify(root: string): Promise<Summary & { outputs: number }>;
  /** What has been found stands for as long as this stays the same. */
  stamp(root: string): string;
}

function summaryOf({ fault, records, head }: Chain): Summary {
  return { verifies: !fault, fault: fault?.message, records, head: formatHead(head) };
}

export const LEDGER_FILES: LedgerSource = {
  async list(root, filter) {
    const listed = await listCalls(root, filter);
    return { ...listed, chain: summaryOf(listed.chain) };
  },
  async find(root, scanId) {
    const found = await findCall(root, scanId);
    return { ...found, chain: summaryOf(found.chain) };
  },
  async verify(root) {
    const verdict = await verifyLedger(root);
    return { ...summaryOf(verdict), outputs: verdict.outputs };
  },
  stamp(root) {
    const dir = ledgerDir(root);
    const files = listSegments(dir).map((segment) => segmentPath(dir, segment));
    return JSON.stringify([dir, files.map((file) => platform.files.stat(file))]);
  },
};

/** The ledger, for the console. Each answer takes a walk of all of it, so walks take turns. */
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { CALL_STATUSES, type CallFilter, findCall, listCalls } from "../../evidence/calls.ts";
import type { Chain } from "../../evidence/chain.ts";
import { hasFiles, reachFile, storedFiles } from "../../evidence/outputs.ts";
import { ledgerDir, listSegments, segmentPath } from "../../evidence/segments.ts";
import { formatHead, verifyLedger } from "../../evidence/verify.ts";
import { stripEscapes } from "../../output/escapes.ts";
import { platform } from "../../platform/mod.ts";
import { ageMs } from "../../project/config/evidence.ts";

const MOST_CALLS = 1000;
const MOST_WALKS = 16;
const MOST_REMEMBERED = 16;
const OUTPUT_BYTES = 64 * 1024;

function filterOf(query: URLSearchParams): CallFilter {
  const given = (name: string): string | undefined => query.get(name) || undefined;
  const refuse = (name: string, rule: string): never => {
    throw new ToolCladError("usage", `${name} takes ${rule}, not ${quoted(given(name)!)}`);
  };
  const [status, since, limit = "50"] = ["status", "since", "limit"].map(given);
  if (status && !CALL_STATUSES.includes(status)) refuse("status", CALL_STATUSES.join(", "));
  if (!/^[1-9]\d*$/.test(limit) || Number(limit) > MOST_CALLS) {
    refuse("limit", `a number from 1 to ${MOST_CALLS}`);
  }
  const age = since && (ageMs(since) ?? refuse("since", "an age such as 2h or 7d"));
  // To the minute, so that the same question has the same answer for a while.
  const from = age ? Math.max(0, Math.floor((Date.now() - age) / 60_000) * 60_000) : 0;
  return {
    ...{ tool: given("tool"), principal: given("principal"), host: given("host"), status },
    since: new Date(from).toISOString(),
    limit: Number(limit),
  };
}

function chainOf({ fault, records, head }: Chain): object {
  return { verifies: !fault, fault: fault?.message, records, head: formatHead(head) };
}

/** The start of a stored file, which was redacted before it was stored. */
function excerpt(path: string | undefined): object {
  if (path === undefined) return { gone: true };
  const file = platform.files.open(path, "read");
  try {
    const [{ size }, start] = [file.info(), file.read(0, OUTPUT_BYTES)];
    if (start.includes(0)) return { size, binary: true };
    return { size, cut: size > start.length, text: stripEscapes(new TextDecoder().decode(start)) };
  } finally {
    file.close();
  }
}

export class LedgerViews {
  readonly #root: () => string;
  /** What has been found since the ledger's files last changed. */
  readonly #known = new Map<string, Promise<unknown>>();
  #stamp = "";
  #lastWalk: Promise<unknown> = Promise.resolve();
  #walks = 0;

  constructor(root: () => string) {
    this.#root = root;
  }

  async list(query: URLSearchParams): Promise<object> {
    const filter = filterOf(query);
    const { calls, total, chain } = await this.#remember(filter, (root) => listCalls(root, filter));
    return { calls: [...calls].reverse(), total, chain: chainOf(chain) };
  }

  async show(id: string): Promise<object> {
    const { call, records, chain } = await this.#remember(id, (root) => findCall(root, id));
    if (!call) throw new ToolCladError("not_found", `no call ${quoted(id)} is in the ledger`);
    const files = records.flatMap((record) => hasFiles(record) ? storedFiles(record) : [])
      .map(({ what, path }) => ({ what, ...excerpt(reachFile(this.#root(), path)) }));
    return { ...call, records, files, chain: chainOf(chain) };
  }

  /** Also hashes every stored output. */
  async verify(): Promise<object> {
    const verdict = await this.#inTurn((root) => verifyLedger(root));
    return { ...chainOf(verdict), outputs: verdict.outputs };
  }

  #remember<Found>(question: unknown, walk: (root: string) => Promise<Found>): Promise<Found> {
    const dir = ledgerDir(this.#root());
    const files = listSegments(dir).map((segment) =>
      platform.files.stat(segmentPath(dir, segment))
    );
    const [stamp, key] = [JSON.stringify([dir, files]), JSON.stringify(question)];
    if (stamp !== this.#stamp || this.#known.size > MOST_REMEMBERED) this.#known.clear();
    this.#stamp = stamp;
    const found = this.#known.get(key) as Promise<Found> | undefined ?? this.#inTurn(walk);
    this.#known.set(key, found);
    found.catch(() => this.#known.delete(key));
    return found;
  }

  #inTurn<Found>(walk: (root: string) => Promise<Found>): Promise<Found> {
    if (this.#walks >= MOST_WALKS) throw new ToolCladError("busy", "the ledger is busy: try again");
    this.#walks++;
    const found = this.#lastWalk.then(() => walk(this.#root())).finally(() => this.#walks--);
    this.#lastWalk = found.catch(() => {});
    return found;
  }
}

/** The ledger, for the console. Each answer takes a walk of all of it, so walks take turns. */
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { type CallFilter, statusAndLimit } from "../../evidence/calls.ts";
import { hasFiles, reachFile, storedFiles } from "../../evidence/outputs.ts";
import { stripEscapes } from "../../output/escapes.ts";
import { platform } from "../../platform/mod.ts";
import { ageMs } from "../../project/config/evidence.ts";
import type { Database } from "../../state/postgres/database.ts";
import { LEDGER_FILES, type LedgerSource } from "./ledger_source.ts";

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
  const age = since && (ageMs(since) ?? refuse("since", "an age such as 2h or 7d"));
  // To the minute, so that the same question has the same answer for a while.
  const from = age ? Math.max(0, Math.floor((Date.now() - age) / 60_000) * 60_000) : 0;
  return {
    ...statusAndLimit(status, limit, MOST_CALLS, refuse),
    ...{ tool: given("tool"), principal: given("principal"), host: given("host") },
    since: new Date(from).toISOString(),
  };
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

type Walk<Found> = (source: LedgerSource, root: string) => Promise<Found>;

export class LedgerViews {
  readonly #root: () => string;
  readonly #source: LedgerSource | Promise<LedgerSource>;
  /** What has been found since the source's stamp last changed. */
  readonly #known = new Map<string, Promise<unknown>>();
  #stamp = "";
  #lastWalk: Promise<unknown> = Promise.resolve();
  #walks = 0;

  constructor(root: () => string, database?: Database) {
    this.#root = root;
    this.#source = database
      ? import("./ledger_replicas.ts").then(({ ledgerOfReplicas }) => ledgerOfReplicas(database))
      : LEDGER_FILES;
  }

  async list(query: URLSearchParams): Promise<object> {
    const filter = filterOf(query);
    const listed = await this.#remember(filter, (source, root) => source.list(root, filter));
    return { calls: [...listed.calls].reverse(), total: listed.total, chain: listed.chain };
  }

  async show(id: string): Promise<object> {
    const found = await this.#remember(id, (source, root) => source.find(root, id));
    const { call, records, chain, elsewhere } = found;
    if (!call) throw new ToolCladError("not_found", `no call ${quoted(id)} is in the ledger`);
    const files = records.flatMap((record) => hasFiles(record) ? storedFiles(record) : [])
      .map(({ what, path }) => ({
        what,
        ...elsewhere ? { elsewhere } : excerpt(reachFile(this.#root(), path)),
      }));
    return { ...call, records, files, chain };
  }

  /** Also hashes every output that is stored here. */
  verify(): Promise<object> {
    return this.#inTurn((source, root) => source.verify(root));
  }

  async #remember<Found>(question: unknown, walk: Walk<Found>): Promise<Found> {
    const [stamp, key] = [(await this.#source).stamp(this.#root()), JSON.stringify(question)];
    if (stamp !== this.#stamp || this.#known.size > MOST_REMEMBERED) this.#known.clear();
    this.#stamp = stamp;
    const found = this.#known.get(key) as Promise<Found> | undefined ?? this.#inTurn(walk);
    this.#known.set(key, found);
    found.catch(() => this.#known.delete(key));
    return found;
  }

  #inTurn<Found>(walk: Walk<Found>): Promise<Found> {
    if (this.#walks >= MOST_WALKS) throw new ToolCladError("busy", "the ledger is busy: try again");
    this.#walks++;
    const found = this.#lastWalk.then(async () => walk(await this.#source, this.#root()))
      .finally(() => this.#walks--);
    this.#lastWalk = found.catch(() => {});
    return found;
  }
}

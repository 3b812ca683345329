/** Sends the mixed calls, and keeps the server reloading meanwhile. */
import { join } from "node:path";
import { messageOf } from "../../src/core/errors.ts";
import type { Project } from "../bench/workspace.ts";
import { KINDS } from "./calls.ts";
import { type Caller, connect } from "./client.ts";
import type { Told } from "./ledger.ts";
import { changing, CHANGING_FILE } from "./tools.ts";

const AT_ONCE = 32;
/** A prime, so that stepping by it visits every kind in a scattered but repeatable order. */
const STRIDE = 37;

export class Traffic {
  readonly told: Map<string, Told> = new Map();
  readonly #project: Project;
  readonly #kinds: string[];
  readonly #deadline: number;
  sent = 0;
  reloads = 0;
  #written = 0;

  constructor(project: Project, without: readonly string[], deadline: number) {
    this.#project = project;
    this.#deadline = deadline;
    this.#kinds = Object.entries(KINDS).filter(([name]) => !without.includes(name))
      .flatMap(([name, [share]]) => Array(share).fill(name));
  }

  /** The server has loaded the last version that was written. */
  noteReload(): void {
    this.reloads = this.#written;
  }

  /** Resolves once `count` more calls have been checked, and their clients have gone. */
  async send(url: string, count: number): Promise<void> {
    const callers = await Promise.all([connect(url, 2025), connect(url, 2026)]);
    let last = this.sent + count;
    const lanes = Array.from({ length: AT_ONCE }, async (_, lane) => {
      while (this.sent < last) await this.#call(url, callers[lane % 2]!, this.sent++);
    });
    await Promise.all(lanes).finally(() => last = 0);
    await Promise.all(callers.map((caller) => caller.close()));
  }

  async #call(url: string, caller: Caller, index: number): Promise<void> {
    if (Date.now() > this.#deadline) throw new Error(`out of time after ${index} calls`);
    if (this.reloads === this.#written) this.#rewrite();
    const kind = this.#kinds[index * STRIDE % this.#kinds.length]!;
    const token = `call-${index}-${kind}-${caller.revision}`;
    const turn = { caller, url, token, delayMs: index % 251, loadedVersion: this.reloads };
    const envelope = await KINDS[kind]![1](turn).catch((error) => {
      throw new Error(`${token}: ${messageOf(error)}`);
    });
    if (!envelope) return;
    const { scan_id, status, output_hash } = envelope;
    if (this.told.has(scan_id)) throw new Error(`two calls have the scan_id ${scan_id}`);
    this.told.set(scan_id, { token, status, output_hash });
  }

  #rewrite(): void {
    const draft = join(this.#project.evidence, "draft");
    Deno.writeTextFileSync(draft, changing(++this.#written));
    Deno.renameSync(draft, join(this.#project.dir, CHANGING_FILE));
  }
}

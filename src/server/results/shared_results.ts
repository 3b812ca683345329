/** Large results in the database, so that any replica can read them. Each keeps a copy to work on. */
import { MIB } from "../../output/size.ts";
import { Spool } from "../../pipeline/worker/spool.ts";
import type { Blobs, Fleet } from "../../state/state.ts";
import { cannotLookUp, lookUpFailed } from "../jobs/elsewhere.ts";
import { keepResult, KEPT, type ResultStorage, type StoredResult } from "./stored_result.ts";

export class SharedResults {
  readonly #blobs: Blobs<{ format: StoredResult["format"]; length: number }>;
  readonly #fetching = new Map<string, Promise<void>>();
  readonly #fleet: Fleet;

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#blobs = fleet.blobs("result", { ...KEPT, bytes: 1024 * MIB });
  }

  keep(owner: string, handle: string, { format, bytes }: StoredResult): Promise<void> {
    return this.#blobs.putWith(owner, handle, { format, length: bytes.length }, bytes);
  }

  async fetch(handle: string, storage: ResultStorage): Promise<void> {
    const { owner, store } = storage;
    // A use here counts for all, or the result would expire for the others.
    if (store.get(owner, handle)) return void this.#blobs.get(owner, handle).catch(() => {});
    const key = JSON.stringify([owner, handle]);
    const fetching = this.#fetching.get(key) ??
      this.#copy(handle, storage).finally(() => this.#fetching.delete(key));
    this.#fetching.set(key, fetching);
    await fetching.catch(lookUpFailed);
  }

  async #copy(handle: string, storage: ResultStorage): Promise<void> {
    const found = await this.#blobs.get(storage.owner, handle);
    if (!found && this.#fleet.isRecovering()) {
      throw cannotLookUp("the database has just come back, and may not have that result yet");
    }
    if (!found) return;
    const bytes = new Spool();
    try {
      for await (const block of this.#blobs.read(storage.owner, handle)) bytes.append(block);
    } finally {
      // A part must never pass for the whole.
      if (bytes.length === found.length) {
        keepResult({ format: found.format, bytes }, storage, handle);
      } else bytes.release();
    }
  }
}

import type { Envelope } from "../core/envelope.ts";
import { compactText } from "../server/results/compact.ts";
import { createResultStore } from "../server/results/stored_result.ts";
import { print, printOutcome } from "./print.ts";

/** Prints a call's answer as a model gets it, but whole: a handle would end with this process. */
export async function printCompact(envelope: Envelope): Promise<boolean> {
  const storage = { store: createResultStore(), owner: "", budget: Number.MAX_SAFE_INTEGER };
  const text = await compactText(envelope, storage);
  return printOutcome(envelope, () => print(text.replace(/\n$/, "")));
}

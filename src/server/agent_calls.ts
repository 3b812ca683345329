/** Answers the calls of an agent framework, as the server would, but with no jobs. */
import { isTable } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { quoted, suggestion } from "../core/text.ts";
import type { Gate } from "../policy/gate.ts";
import type { OpenToolbox } from "../toolbox/toolbox.ts";
import type { RawArgs } from "../toolbox/types.ts";
import { compactData, compactText } from "./results/compact.ts";
import { readResult } from "./results/read_result.ts";
import { refusalText } from "./results/replies.ts";
import { createResultStore } from "./results/stored_result.ts";
import type { Listing } from "./tools/listing.ts";
import { READ_RESULT } from "./tools/names.ts";
import { splitHosts } from "./tools/on_hosts.ts";
import { checked } from "./tools/parameters.ts";
import { READ_TOOL } from "./tools/read_tool.ts";

interface Agent {
  readonly toolbox: OpenToolbox;
  readonly listing: Listing;
  readonly principal: string;
  readonly gate: Gate | undefined;
  readonly budget: number;
}

type Answerer = (name: string, args: unknown, signal: AbortSignal | undefined) => Promise<string>;

const NOT_TEXT = "The reply also had content that is not text, which is left out.";

/** A handle stays good when a toolbox's tools are listed again. */
const stores = new WeakMap<OpenToolbox, ReturnType<typeof createResultStore>>();

export function answererFor({ toolbox, listing, principal, gate, budget }: Agent): Answerer {
  if (!stores.has(toolbox)) stores.set(toolbox, createResultStore());
  const storage = { store: stores.get(toolbox)!, owner: principal, budget, compact: true };
  const { menu, catalog } = listing;
  const asker = { principal, groups: undefined };

  async function refusalOf(name: string): Promise<ToolCladError | undefined> {
    const tool = catalog.tools.get(name);
    if (tool) return await listing.denial(tool, asker);
    const hint = suggestion(name, (await listing.toolsOf(asker)).keys()) ?? "search again";
    return new ToolCladError("unknown_tool", `there is no tool ${quoted(name)}: ${hint}`);
  }

  async function answer(
    name: string,
    given: RawArgs,
    signal: AbortSignal | undefined,
  ): Promise<string> {
    if (menu.isFind(name)) {
      return JSON.stringify(await menu.find(given, await listing.toolsOf(asker), budget));
    }
    if (name === READ_RESULT) {
      const reading = checked(READ_TOOL, given);
      return compactData({
        ...await readResult(reading.result_handle as string, reading, storage, signal),
      });
    }
    const tool = catalog.tools.get(name);
    const { args, on } = tool ? splitHosts(tool, given) : { args: given, on: undefined };
    const hooks = { refusal: await refusalOf(name), keepEncoded: true };
    const envelope = await toolbox.call(
      tool?.name ?? name,
      args,
      { principal, gate, on, signal },
      hooks,
    );
    const { attachments, results, warnings = [] } = envelope;
    const hasImage = isTable(results.image) && typeof results.image.data === "string";
    if (!attachments && !hasImage) return await compactText(envelope, storage);
    const kept = hasImage
      ? { ...results, image: { ...results.image as object, data: "(left out)" } }
      : results;
    return await compactText(
      { ...envelope, results: kept, warnings: [...warnings, NOT_TEXT] },
      storage,
    );
  }

  return async (given, givenArgs, signal) => {
    try {
      if (!isTable(givenArgs)) {
        throw new ToolCladError("invalid_arguments", "the arguments must be an object");
      }
      const { name, args } = menu.target(given, givenArgs);
      return await answer(name, args, signal);
    } catch (thrown) {
      if (thrown instanceof ToolCladError) return refusalText(thrown, budget);
      throw thrown;
    }
  };
}

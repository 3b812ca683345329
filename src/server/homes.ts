/** A terminal or a browser is in one replica, its home. The others pass its calls on to that one. */
import { backendOf } from "../backends/table.ts";
import { ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { newHandle } from "../state/handles.ts";
import type { Asker, Fleet, Records, State, Topic } from "../state/state.ts";
import type { RawArgs, Tool } from "../toolbox/types.ts";
import type { Asking, Exchange } from "./exchange.ts";
import { OUTCOME_UNKNOWN } from "./jobs/elsewhere.ts";
import { ANSWER_WITHIN_MS } from "./jobs/elicit.ts";
import type { Reply } from "./jobs/job.ts";
import { meanwhile } from "./jobs/progress.ts";
import { textReply } from "./results/replies.ts";
import type { ElicitRequestFormParams } from "./sdk.ts";

const KEPT = { count: 100_000, lifetimeMs: 24 * 60 * 60_000 };
/** A call is checked before its patience starts to count, and that can take a look-up. */
const CHECKS_MS = 30_000;

/** A request, less what cannot leave the replica that holds its connection. */
interface PassedCall extends Pick<Exchange, "principal" | "groups" | "trace" | "retry"> {
  readonly id: string;
  readonly name: string;
  readonly args: RawArgs;
  readonly asking: Asking["kind"];
}

type Call = (name: string, args: RawArgs, exchange: Exchange) => Promise<Reply>;

export class Homes {
  /** By caller and manifest, as a backend keeps them. */
  readonly #homes: Records<string>;
  readonly #calls: Topic<PassedCall, Reply>;
  readonly #prompts: Topic<{ id: string; form: ElicitRequestFormParams }, unknown>;
  /** How to reach the user behind each call that is being passed on. */
  readonly #clients = new Map<string, Asking>();
  readonly #here: string;
  readonly #patienceMs: number;

  /** `callHere` runs a call that another replica has passed on. */
  constructor(state: State, fleet: Fleet, patienceMs: number, callHere: Call) {
    this.#homes = state.records("home", KEPT);
    this.#here = fleet.id;
    this.#patienceMs = patienceMs;
    this.#calls = fleet.topic(
      "call",
      (call: PassedCall, asker) => callHere(call.name, call.args, this.#exchangeOf(call, asker)),
    );
    this.#prompts = fleet.topic("prompt", ({ id, form }, { signal }) => {
      const client = this.#clients.get(id);
      if (client?.kind === "request") return client.ask(form, signal);
      throw new ToolCladError("cancelled", "its request has ended");
    });
  }

  /** How many calls wait here for the reply from their home. */
  get passedOn(): number {
    return this.#clients.size;
  }

  /** The reply from the tool's home, or nothing if the call is to run here. Rejects if it cannot run. */
  async pass(tool: Tool, ...[name, args, exchange]: Parameters<Call>): Promise<Reply | undefined> {
    const mode = backendOf(tool.manifest)?.mode ?? "oneshot";
    if (mode === "oneshot") return undefined;
    const { principal, groups, trace, retry, asking, signal, sendProgress } = exchange;
    const manifest = tool.manifest.tool.name;
    const home = await this.#homeOf(principal, manifest);
    if (home === this.#here) return undefined;

    const id = newHandle();
    const call = { id, name, args, principal, groups, trace, retry, asking: asking.kind };
    this.#clients.set(id, asking);
    const passing = this.#calls.ask(home, call, this.#patienceMs + CHECKS_MS, signal);
    const heard = await meanwhile(sendProgress, passing).finally(() => this.#clients.delete(id));
    if ("answer" in heard) return heard.answer;

    const gone = heard.silent === "gone";
    if (gone) await this.#homes.swap(principal, manifest, home, undefined).catch(() => {});
    const what = `your ${mode} of ${quoted(manifest)}`;
    const fate = gone
      ? `${what} is gone, as is the replica that had it, and the next call starts a new one`
      : `the replica that has ${what} did not answer`;
    if (heard.delivered) {
      return textReply(`Failed: ${fate}. For this call ${OUTCOME_UNKNOWN}.`, true);
    }
    throw new ToolCladError(gone ? "not_found" : "busy", `${fate}; nothing was sent`);
  }

  async #homeOf(principal: string, manifest: string): Promise<string> {
    for (;;) {
      const home = await this.#homes.get(principal, manifest);
      if (home !== undefined) return home;
      if (await this.#homes.swap(principal, manifest, undefined, this.#here)) return this.#here;
    }
  }

  #exchangeOf(call: PassedCall, { replica, signal }: Asker): Exchange {
    const { id, principal, groups, trace, retry, asking: kind } = call;
    const ask = async (form: ElicitRequestFormParams, stop: AbortSignal): Promise<unknown> => {
      const heard = await this.#prompts.ask(replica, { id, form }, ANSWER_WITHIN_MS, stop);
      if ("answer" in heard) return heard.answer;
      throw new Error("the replica that it is connected to did not answer");
    };
    const asking = kind === "request" ? { kind, ask } : { kind };
    return { principal, groups, trace, retry, signal, asking, sendProgress: undefined };
  }
}

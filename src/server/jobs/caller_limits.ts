/** `[serve.limits]`: those of a caller, and those that it shares with each of its groups. */
import { own } from "../../core/data.ts";
import { groupsOf } from "../../policy/groups.ts";
import type { Config } from "../../project/config/keys.ts";
import type { Exchange } from "../exchange.ts";
import { Rates } from "./rates.ts";
import type { Caps } from "./slots.ts";

type Asker = Pick<Exchange, "principal" | "groups">;

export class CallerLimits {
  readonly #config: () => Config;
  readonly #rates = new Rates(() => this.#ratesNow);
  #ratesNow: Record<string, number> = {};

  constructor(config: () => Config) {
    this.#config = config;
  }

  /** Like `Rates.check`. */
  checkRate(asker: Asker): () => void {
    this.#ratesNow = Object.fromEntries(this.#limits(asker, "calls_per_minute"));
    return this.#rates.check(Object.keys(this.#ratesNow));
  }

  caps(asker: Asker): Caps {
    return new Map(this.#limits(asker, "max_concurrent"));
  }

  #limits(
    { principal, groups }: Asker,
    key: "calls_per_minute" | "max_concurrent",
  ): [string, number][] {
    const config = this.#config();
    const limits = config.serve?.limits;
    if (!limits) return [];
    const all = [
      [`caller ${principal}`, own(limits.callers, principal)?.[key]],
      ...groupsOf(principal, config, groups).map((
        group,
      ) => [`group ${group}`, own(limits.groups, group)?.[key]]),
    ];
    return all.filter((limit): limit is [string, number] => limit[1] !== undefined);
  }
}

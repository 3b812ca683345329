/** Limits on calls in a sliding minute, by the database's clock. */
import { platform } from "../../platform/mod.ts";
import { limitReached, MINUTE_MS } from "../limit_reached.ts";
import type { Limits, State } from "../state.ts";
import type { Queries } from "./database.ts";
import { digestOf } from "./names.ts";

export function postgresRates({ query }: Queries): Pick<State, "checkRates" | "countCall"> {
  const namesOf = (limits: Limits): string[] => [...limits.keys()].map((name) => digestOf(name));

  async function count(limits: Limits, call: string | null): Promise<void> {
    if (limits.size === 0) return;
    const [full] = await query<{ reached: number; wait_ms: number | null }>(
      "select * from toolclad.count_call($1, $2, $3)",
      [namesOf(limits), [...limits.values()], call],
    );
    if (full) throw limitReached([...limits][full.reached]!, full.wait_ms ?? MINUTE_MS);
  }

  return {
    checkRates: (limits) => count(limits, null),
    async countCall(limits) {
      const call = platform.randomHex(8);
      await count(limits, call);
      // The row stays, since the starts are numbered. If this fails, the limit is only stricter.
      return () =>
        void (limits.size > 0 && query(
          "update toolclad.starts set at = 'epoch' where name = any ($1) and call = $2",
          [namesOf(limits), call],
        ).catch(() => {}));
    },
  };
}

import { Database } from "../../src/state/postgres/database.ts";
import { postgresState } from "../../src/state/postgres/state.ts";

/** The states of replicas that start together. Declare them with `await using`. */
export async function replicasOf(url: string, count: number, leaseMs = 60_000) {
  const options = { join: true, timing: { beatMs: 100, leaseMs } };
  const states = await Promise.all(
    Array.from(
      { length: count },
      () => postgresState(new Database(() => Promise.resolve(url)), options),
    ),
  );
  return Object.assign(states, {
    [Symbol.asyncDispose]: async () => void await Promise.all(states.map((one) => one.close())),
  });
}

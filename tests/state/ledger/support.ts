import { Copier } from "../../../src/state/ledger/copier.ts";
import { listEverywhere } from "../../../src/state/ledger/calls.ts";
import { localChain } from "../../../src/state/ledger/folder.ts";
import { verifyEverywhere } from "../../../src/state/ledger/verify.ts";
import { Database } from "../../../src/state/postgres/database.ts";
import { tempLedger } from "../../evidence/support.ts";
import type { Postgres } from "../../support/postgres.ts";

/** A new database, and replicas that copy to it. Declare it with `await using`. */
export async function tempFleet(postgres: Postgres) {
  const { url, sql } = await postgres.newDatabase();
  const database = new Database(() => Promise.resolve(url));
  const ledgers: Disposable[] = [];

  function replica(evidence = {}) {
    const ledger = tempLedger(evidence);
    ledgers.push(ledger);
    const notices: string[] = [];
    const newCopier = () => new Copier(database, ledger.root, (event) => notices.push(event));
    const copier = newCopier();
    return {
      ...ledger,
      notices,
      /** As another process on the same folder would have. */
      newCopier,
      copier,
      /** Records calls, and copies them as a process that then stops. */
      async copied(...ids: string[]) {
        await ledger.call(...ids);
        await copier.catchUp(true);
      },
      id: () => localChain(ledger.root)!.id,
      verifyAll: (options?) => verifyEverywhere(database, ledger.root, options),
      /** The kind and record of each fault that is seen from here. */
      faults: async (options?) =>
        (await verifyEverywhere(database, ledger.root, options))
          .flatMap(({ fault }) => fault ? `${fault.kind} ${fault.seq}` : []),
      listAll: async () =>
        (await listEverywhere(database, ledger.root, { limit: Infinity })).calls
          .map(({ scan_id }) => scan_id),
    };
  }

  return {
    url,
    sql,
    database,
    replica,
    /** A machine that has none of the files. */
    auditor: replica(),
    rows: async () => Number(await sql("SELECT count(*) FROM toolclad.ledger_records")),
    async [Symbol.asyncDispose]() {
      await database.close();
      for (const ledger of ledgers) ledger[Symbol.dispose]();
    },
  };
}

/** Gives a function that runs a step with a fleet of its own. */
export function fleetSteps(t: Deno.TestContext, postgres: Postgres) {
  return (name: string, body: (fleet: Awaited<ReturnType<typeof tempFleet>>) => Promise<void>) =>
    t.step(name, async () => {
      await using fleet = await tempFleet(postgres);
      await body(fleet);
    });
}

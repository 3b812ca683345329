/** The state that replicas share, put together from its parts. */
import { waitAtMost } from "../../core/waiting.ts";
import type { Bounds, State } from "../state.ts";
import type { Database } from "./database.ts";
import { DatabaseAway } from "./driver.ts";
import { Leases } from "./leases.ts";
import { Outbox } from "./outbox.ts";
import { Presence } from "./presence.ts";
import { Pulse, TIMING, type Timing } from "./pulse.ts";
import { Questions } from "./questions.ts";
import { postgresRates } from "./rates.ts";
import { PostgresRecords } from "./records.ts";

const LAST_WRITES_MS = 3000;
const BEATS_PER_SWEEP = 15;

/** More at once could pass the statement's time limit, and then nothing would ever be removed. */
const MOST_SWEPT_BYTES = 256 * 1024 * 1024;

const SWEEP = `
  delete from toolclad.records where expires_at < now() and (kind, key) in (
    select kind, key from (
      select kind, key, sum(bytes) over (order by expires_at, kind, key) - bytes as earlier
      from toolclad.records where expires_at < now()
    ) as expired where earlier < ${MOST_SWEPT_BYTES});
  delete from toolclad.starts where at < now() - interval '1 minute';
  delete from toolclad.messages where sent_at < now() - interval '5 minutes';
  delete from toolclad.leases where expires_at < now() - interval '1 day';
  delete from toolclad.replicas where seen_at < now() - interval '1 day'`;

export interface PostgresOptions {
  /** Set for a server, which other replicas can then ask. Without it there is no `fleet`. */
  readonly join?: boolean;
  readonly onChange?: Pulse["onChange"];
  readonly timing?: Timing;
}

/**
 * Takes over the database. It opens even while that is away, and recovers by itself, but rejects on
 * a fault that waiting will not mend.
 */
export async function postgresState(database: Database, options: PostgresOptions): Promise<State> {
  const pulse = new Pulse(database, options.timing ?? TIMING);
  const outbox = new Outbox(pulse);
  const leases = new Leases(pulse, outbox);
  const presence = options.join ? await Presence.create(pulse) : undefined;
  const questions = presence && new Questions(pulse, presence, outbox);

  const kinds: Pick<PostgresRecords<never>, "evict">[] = [];
  const records = <T>(kind: string, bounds: Bounds): PostgresRecords<T> => {
    const made = new PostgresRecords<T>(kind, bounds, { database, pulse, outbox });
    kinds.push(made);
    return made;
  };
  let [beats, isTidying] = [0, false];
  async function tidy(replicas: number): Promise<void> {
    isTidying = true;
    if (beats++ % BEATS_PER_SWEEP === 0) await pulse.query(SWEEP).catch(() => {});
    for (const kind of kinds) await kind.evict(replicas).catch(() => {});
    isTidying = false;
  }
  if (presence) {
    pulse.onBeat(() => void (isTidying || pulse.fault || tidy(presence.others.size + 1)));
  }

  async function close(): Promise<void> {
    const lastWrites = async (): Promise<void> => {
      await questions?.settled();
      await outbox.flush();
    };
    await waitAtMost(LAST_WRITES_MS, lastWrites());
    await waitAtMost(
      LAST_WRITES_MS,
      pulse.stop().then(() => presence?.leave()).then(() => database.close()),
    );
  }

  await pulse.start();
  const { fault } = pulse;
  if (fault && (!(fault instanceof DatabaseAway) || fault.isLasting)) {
    await close();
    throw fault;
  }
  if (options.onChange) pulse.onChange = options.onChange;
  if (fault) pulse.onChange(fault);
  return {
    ...presence && {
      fleet: {
        id: presence.id,
        database,
        isRecovering: () => pulse.isRecovering,
        others: async () => [...(await presence.look()).keys()],
        topic: questions!.topic,
        occupy: (limits, waiting) => leases.take("place", limits, waiting),
        blobs: records,
      },
    },
    ...postgresRates(pulse),
    fault: () => pulse.fault,
    lock: (name, waiting) => leases.take("lock", new Map([[name, 1]]), waiting),
    records,
    close,
  };
}

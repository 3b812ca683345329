/** What a server remembers between calls: in its own memory, or in a database that replicas share. */
import type { ToolCladError } from "../core/errors.ts";
import type { ByteSource } from "../output/encoded.ts";
import type { Database } from "./postgres/database.ts";

/** The most calls under each name. */
export type Limits = ReadonlyMap<string, number>;

/** How much of one kind is kept. Past a bound, the caller who holds the most gives way. */
export interface Bounds {
  readonly count: number;
  readonly bytes?: number;
  /** Counted from the last use. */
  readonly lifetimeMs: number;
  /** Set if only a write counts as a use. */
  readonly fromWrite?: boolean;
}

/** JSON values that each belong to one caller. To any other, a key looks as if it never was. */
export interface Records<T> {
  /** Never rejects. A write that cannot be made now is made when it can. */
  put(owner: string, key: string, value: T): Promise<void>;
  /** Never rejects, like `put`. */
  delete(owner: string, key: string): Promise<void>;
  get(owner: string, key: string): Promise<T | undefined>;
  /** Replaces a value only if it still is `from`. Of two who race, one gets `false`. */
  swap(owner: string, key: string, from: T | undefined, to: T | undefined): Promise<boolean>;
  /** The latest to be used, oldest first. */
  list(owner: string, most: number): Promise<T[]>;
}

export interface Waiting {
  readonly signal: AbortSignal | undefined;
  /** Told, perhaps more than once, when what was asked for is taken. */
  onWait(): void;
}

export interface Lease {
  /** Fires if another may soon be given the same. Absent where that cannot happen. */
  readonly lost?: AbortSignal;
  /** Never rejects. */
  release(): void | Promise<void>;
}

export interface State {
  /** Absent where one process has everything. */
  readonly fleet?: Fleet;
  /** Why it cannot be used just now. */
  fault(): ToolCladError | undefined;
  /** Refuses as `busy` if a limit on calls in a sliding minute has been reached. */
  checkRates(limits: Limits): Promise<void>;
  /** Checks and counts in one step. Gives what takes the count back. */
  countCall(limits: Limits): Promise<() => void>;
  /** Waits until no one else has the lock. Its name is made of letters and digits. */
  lock(name: string, waiting: Waiting): Promise<Lease>;
  records<T>(kind: string, bounds: Bounds): Records<T>;
  /** On a replica: how many of its ledger's records the database is not known to have. */
  readonly uncopied?: () => number;
  close(): Promise<void>;
}

/** Records with bytes attached, which are too many to hold at once. */
export interface Blobs<T> extends Pick<Records<T>, "get"> {
  /** Never rejects, like `Records.put`. */
  putWith(owner: string, key: string, value: T, bytes: ByteSource): Promise<void>;
  /** Ends early if the record expires meanwhile. */
  read(owner: string, key: string): AsyncIterable<Uint8Array>;
}

/** Who has asked. The signal fires if it stops waiting for the answer. */
export interface Asker {
  readonly replica: string;
  readonly signal: AbortSignal;
}

/** Why a replica gave no answer, and whether it may have acted on the question. */
export interface Silence {
  readonly silent: "gone" | "late";
  readonly delivered: boolean;
}

/** One kind of question between replicas. Both it and its answer are JSON. */
export interface Topic<Question, Answer> {
  /**
   * Rejects with the answering side's refusal, or with the database's fault if nothing was sent.
   * When the signal fires, the answer counts as late.
   */
  ask(
    replica: string,
    question: Question,
    ms: number,
    signal?: AbortSignal,
  ): Promise<{ readonly answer: Answer } | Silence>;
}

/** The other replicas, for what can only be in one process, such as a running tool. */
export interface Fleet {
  /** Names this process, until it ends. */
  readonly id: string;
  /** For the ledger's copy, which has tables of its own. */
  readonly database: Database;
  /** Whether the database is just back, so that what the others could not write may yet come. */
  isRecovering(): boolean;
  /** Those that are alive. */
  others(): Promise<string[]>;
  /** Answers the others' questions on a topic, and gives the way to ask them. */
  topic<Question, Answer>(
    name: string,
    answer: (question: Question, asker: Asker) => Answer | Promise<Answer>,
  ): Topic<Question, Answer>;
  /** Waits for a place under each of the limits on calls that run at once. */
  occupy(limits: Limits, waiting: Waiting): Promise<Lease>;
  blobs<T>(kind: string, bounds: Bounds): Blobs<T>;
}

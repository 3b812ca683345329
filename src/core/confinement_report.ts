import type { Table } from "./data.ts";

/** What carries the traffic of a program that is held to its targets. */
export type Way = "slirp4netns" | "relay";

/** The operating-system confinement that applied to a call. */
export type ConfinementReport =
  | {
    readonly sandbox: "none";
    /** The sandbox is required, and the operator has exempted this tool. */
    readonly exempt?: true;
  }
  | {
    readonly sandbox: "bubblewrap";
    readonly network: boolean | "targets";
    readonly read: readonly string[];
    readonly write: readonly string[];
    /** With `targets`: every destination that it may connect to. */
    readonly allowed?: readonly string[];
    /** The addresses that each name among those was checked as. */
    readonly names?: Table<readonly string[]>;
    /** Names that it may ask the system's resolver about. */
    readonly lookups?: readonly string[];
    /** What carried the traffic, once it has run. */
    readonly held_by?: Way;
    /** The names and the destinations that it tried and was denied, once it has run. */
    readonly blocked?: readonly string[];
    /** Allowed destinations that the relay could not connect to, though to the tool they seemed open. */
    readonly unreachable?: readonly string[];
  };

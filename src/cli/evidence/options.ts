import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { evidenceRoot } from "../../evidence/root.ts";
import { platform } from "../../platform/mod.ts";
import { resolve } from "../../platform/path.ts";
import type { Config } from "../../project/config/keys.ts";
import { ageMs } from "../../project/config/evidence.ts";
import type { Database } from "../../state/postgres/database.ts";
import { type Input, usageError } from "../command.ts";
import { projectOf } from "../operator.ts";

/** The project's settings, and its evidence root. */
export function projectEvidence(input: Input): { root: string; config: Config } {
  const { config } = projectOf(input);
  return { root: evidenceRoot(config), config };
}

export interface Evidence {
  readonly root: string;
  /** Set if the project shares its state, so that the ledgers of all replicas are there. */
  readonly database?: Database | undefined;
}

/** Gives `use` the bundle that was named, or else the project's evidence root and database. */
export async function withEvidence(
  input: Input,
  bundle: string | undefined,
  use: (evidence: Evidence) => Promise<number>,
): Promise<number> {
  if (bundle !== undefined) return use({ root: resolve(platform.cwd(), bundle) });
  const project = projectOf(input);
  const root = evidenceRoot(project.config);
  if (project.config.state?.postgres === undefined) return use({ root });
  const database = (await import("../../state/postgres/database.ts")).openDatabase(project);
  try {
    return await use({ root, database });
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError) || thrown.code !== "guard_unavailable") throw thrown;
    const hint = "to list, show or verify this machine's ledger alone, name its folder";
    throw new ToolCladError("evidence_unavailable", `${thrown.message}; ${hint}, ${quoted(root)}`);
  } finally {
    await database.close();
  }
}

/** The moment that lies an age such as `90d` back. */
export function ago(age: string): Date | undefined {
  const ms = ageMs(age);
  return ms === undefined ? undefined : new Date(Math.max(0, Date.now() - ms));
}

function utcTime(text: string): string | undefined {
  const written = /^(\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d{3})?)?)?)Z?$/.exec(text)?.[1];
  if (!written) return undefined;
  const time = written + "0000-00-00T00:00:00.000Z".slice(written.length);
  return new Date(time).toJSON() === time ? time : undefined; // February has no 30th.
}

/** A flag that gives an age or a time, as records write their times. */
export function timeFlag(input: Input, flag: string): string | undefined {
  const text = input.text(flag);
  if (text === undefined) return undefined;
  const time = ago(text)?.toISOString() ?? utcTime(text);
  if (time) return time;
  throw usageError(
    `--${flag} takes an age such as 2h or 7d, or a UTC time such as 2026-01-31T09:00, ` +
      `not ${quoted(text)}`,
  );
}

/** What the lint rules look at. */
import type { ArgSpec } from "../../core/args/spec.ts";
import type { KeyPath, Report } from "../../core/toml/source.ts";
import { type Contract, writtenArgsOf } from "../../manifest/contract.ts";
import type { Config } from "../../project/config/keys.ts";
import { dialsOut } from "../network_programs.ts";

export interface Subject {
  readonly contract: Contract;
  readonly config: Config;
}

/** Reports each place where a manifest that loads is likely wrong. */
export type Rule = (subject: Subject, report: Report) => void;

/** The arguments that the manifest wrote, with their places: not the built-in ones. */
export function writtenArgs(contract: Contract): [ArgSpec, KeyPath][] {
  return contract.operations.flatMap(writtenArgsOf);
}

/** Whether the program is one that dials a host, whatever the manifest declares. */
export function programDialsOut({ command, manifest }: Contract): boolean {
  if (!command) return false;
  const words = command.tokens.flatMap((token) => token.kind === "literal" ? [token.text] : []);
  return [command.program, manifest.tool.binary ?? ""].some((name) => dialsOut([name, ...words]));
}

/** What the lint rules look at. */
import type { ArgSpec } from "../../core/args/spec.ts";
import { type CommandTemplate, stagesOf } from "../../core/template/command.ts";
import type { Token } from "../../core/template/tokens.ts";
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

/** Whether any program is one that dials a host, whatever the manifest declares. */
export function programDialsOut({ command, manifest }: Contract): boolean {
  return stagesOf(command).some(({ program, tokens }) => {
    const words = tokens.flatMap((token) => token.kind === "literal" ? [token.text] : []);
    return [program, manifest.tool.binary ?? ""].some((name) => dialsOut([name, ...words]));
  });
}

/** Makes a rule about one argv hold for each stage of a pipe. */
export function forEachStage(check: (stage: CommandTemplate, report: Report) => void): Rule {
  return ({ contract }, report) => stagesOf(contract.command).forEach((s) => check(s, report));
}

/** The tokens of every stage. */
export function tokensIn({ command }: Contract): Token[] {
  return stagesOf(command).flatMap(({ tokens }) => tokens);
}

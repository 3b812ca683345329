import type { RequestTemplate } from "../backends/http/request.ts";
import type { CustomTypes } from "../core/args/keys.ts";
import type { ArgSpec } from "../core/args/spec.ts";
import type { Problem } from "../core/errors.ts";
import type { Pattern } from "../core/pattern.ts";
import type { RiskTier } from "../core/risk.ts";
import type { CommandTemplate } from "../core/template/command.ts";
import type { KeyPath, Source } from "../core/toml/source.ts";
import type { OutputReader } from "../output/reader.ts";
import type { Manifest } from "./keys.ts";

/** What carries out a manifest's calls. */
export type BackendKind = "command" | "http" | "mcp" | "session" | "browser" | "callback";

/** A manifest, checked and compiled once: the result of the load stage. */
export interface Contract {
  readonly manifest: Manifest;
  readonly source: Source;
  readonly backend: BackendKind;
  /** The manifest's own `[args]`, in `position` order. */
  readonly args: ReadonlyMap<string, ArgSpec>;
  /** One, or for a session or a browser one for each command. */
  readonly operations: readonly Operation[];
  readonly warnings: readonly Problem[];
  /** What upstream's runtimes would refuse. */
  readonly extensions: readonly KeyPath[];
  /** The custom types that its arguments use. */
  readonly customTypes: CustomTypes;
  /** Whether the tool is known or declared to reach the network. */
  readonly egress: boolean;
  /** The argv of `[command]`, or the start-up command of `[session]`. */
  readonly command?: CommandTemplate | undefined;
  readonly request?: RequestTemplate | undefined;
  readonly output: OutputReader;
}

/** One thing that can be called. */
export interface Operation {
  readonly contract: Contract;
  /** The tool's name, or `<tool>.<command>`. */
  readonly name: string;
  /** The command's name, in a session or a browser. */
  readonly subCommand?: string | undefined;
  readonly description: string;
  /** A command can only raise the tier and the approval of its tool. */
  readonly riskTier: RiskTier;
  readonly humanApproval: boolean;
  /** What a caller passes, in `position` order. */
  readonly args: ReadonlyMap<string, ArgSpec>;
  /** In a session: the named groups of the `command` line that are validated as arguments. */
  readonly line?:
    | { readonly pattern: Pattern; readonly groups: ReadonlyMap<string, ArgSpec> }
    | undefined;
}

/** Everything that is validated in a call: its arguments, and the groups of a session's line. */
export function allArgs({ args, line }: Pick<Operation, "args" | "line">): ArgSpec[] {
  return [...args.values(), ...line?.groups.values() ?? []];
}

import type { AnyBackend, Compiled } from "../backends/backend.ts";
import type { Callable } from "../backends/runner.ts";
import type { ArgDefinition, CustomTypes } from "../core/args/keys.ts";
import type { ArgSpec } from "../core/args/spec.ts";
import type { Table } from "../core/data.ts";
import type { Problem } from "../core/errors.ts";
import { type CommandTemplate, stagesOf } from "../core/template/command.ts";
import type { KeyPath, Source } from "../core/toml/source.ts";
import type { OutputReader } from "../output/reader.ts";
import type { VersionFloor } from "../process/launch.ts";
import type { Manifest } from "./keys.ts";
import type { ToolSection } from "./tool_keys.ts";

/** A manifest, checked and compiled once: the result of loading. */
export interface Contract {
  readonly manifest: Manifest;
  readonly source: Source;
  readonly backend: AnyBackend;
  /** The backend's section, as that backend compiled it. */
  readonly spec: Compiled;
  /** The argv of the program that the manifest names. */
  readonly command: CommandTemplate | undefined;
  /** `[tool.programs]`, by the name or the path under which each is started. */
  readonly floors?: Table<VersionFloor> | undefined;
  /** The manifest's own `[args]`, in `position` order. */
  readonly args: ReadonlyMap<string, ArgSpec>;
  /** One, or one for each command. */
  readonly operations: readonly Operation[];
  readonly warnings: readonly Problem[];
  /** What upstream's runtimes would refuse. */
  readonly extensions: readonly KeyPath[];
  /** The custom types that its arguments use. */
  readonly customTypes: CustomTypes;
  /** Whether the tool is known or declared to reach the network. */
  readonly egress: boolean;
  /** Each of `[commands]`, compiled as a manifest of its own. This one then runs nothing itself. */
  readonly commands?: readonly Contract[] | undefined;
  /** Set on such a command: its manifest, and where a key of its own was written there. */
  readonly parent?: { readonly contract: Contract; place(path: KeyPath): KeyPath } | undefined;
}

/** One thing that can be called, with all that a call needs of its manifest. */
export interface Operation extends Callable {
  readonly contract: Contract;
  readonly tool: ToolSection;
  readonly description: string;
  readonly backend: AnyBackend;
  readonly spec: Compiled;
  readonly output: OutputReader;
  readonly maxBytes: number;
  /** The arguments that the manifest wrote for it, as against built-in ones, and their place. */
  readonly written: { readonly at: KeyPath; readonly args: Table<ArgDefinition> };
  /** The facts about a page that policies see. */
  readonly pageFields?: readonly string[] | undefined;
}

/** The arguments that the manifest wrote for an operation, with their places. */
export function writtenArgsOf(
  { args, line, written }: Omit<Operation, "contract">,
): [ArgSpec, KeyPath][] {
  return [...(line?.groups ?? args).values()]
    .filter(({ name }) => Object.hasOwn(written.args, name))
    .map((arg) => [arg, [...written.at, arg.name]]);
}

/** The contracts that run something: a manifest's commands, or else the manifest itself. */
export function partsOf(contract: Contract): readonly Contract[] {
  return contract.commands ?? [contract];
}

/** Every program that a manifest names, in any command and any stage. */
export function programsIn(contract: Contract): CommandTemplate[] {
  return partsOf(contract).flatMap(({ command }) => stagesOf(command));
}

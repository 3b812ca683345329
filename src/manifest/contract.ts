import type { AnyBackend, Compiled } from "../backends/backend.ts";
import type { Callable } from "../backends/runner.ts";
import type { ArgDefinition, CustomTypes } from "../core/args/keys.ts";
import type { ArgSpec } from "../core/args/spec.ts";
import type { Table } from "../core/data.ts";
import type { Problem } from "../core/errors.ts";
import type { CommandTemplate } from "../core/template/command.ts";
import type { KeyPath, Source } from "../core/toml/source.ts";
import type { OutputReader } from "../output/reader.ts";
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

/** What every backend supplies. All of it is pure, except the runner, which loads on first use. */
import type { ArgDefinition } from "../core/args/keys.ts";
import type { ArgSpec, ArgValues, DeclaredArg, Signature } from "../core/args/spec.ts";
import type { Table } from "../core/data.ts";
import type { DryRun, Envelope } from "../core/envelope.ts";
import type { Scope } from "../core/net/scope.ts";
import type { CommandTemplate } from "../core/template/command.ts";
import type { Findings } from "../core/toml/findings.ts";
import type { TableOf } from "../core/toml/key_spec.ts";
import type { Redactor } from "../output/redact/redactor.ts";
import type { Launch } from "../process/launch.ts";
import type { SubCommand } from "./live_keys.ts";
import type { BackendRequest, Callable, Plan, Runner, RunnerOptions } from "./runner.ts";

/** A backend's section, compiled. Each backend adds what its own `plan` needs. */
export interface Compiled {
  /** The argv of the program that the manifest names, if it names one. */
  readonly command?: CommandTemplate | undefined;
  /** The names that the section uses. Without it, the tool gets every argument. */
  readonly used?: ReadonlySet<string> | undefined;
  /** The cap on output, unless `[output]` is there to set one. */
  readonly maxBytes?: number | undefined;
}

/** One command of a tool that has several. */
export interface CompiledCommand extends Signature {
  readonly name: string;
  readonly section: SubCommand;
  /** The facts about a page that policies see. */
  readonly pageFields?: readonly string[] | undefined;
}

/** What compiling a tool's commands needs of its manifest. */
export interface CommandLoading {
  readonly findings: Findings;
  /** Whether the tool reaches the network. */
  readonly egress: boolean;
  /** Checks a command's arguments: all of them, and those that the manifest itself wrote. */
  declare(
    command: string,
    all: Table<ArgDefinition>,
    written?: Table<ArgDefinition>,
  ): Map<string, ArgSpec>;
}

/** A call that is being planned. `Config` is the backend's own table in `toolclad.toml`. */
export interface Planning<Config = unknown>
  extends Pick<Plan, "operation" | "scanId" | "args" | "evidenceRoot" | "outputPath"> {
  readonly config: Config | undefined;
  /** Reads a secret, and notes it for redaction. */
  secret(name: string): string;
  /** The real path of a root. */
  root(name: string): string;
  scope(): Scope | undefined;
  /** Adds the operator's places, and the tool's limits and sandbox. */
  launch(argv: readonly string[], env: Table<string>, cwd?: string): Launch;
}

/** What describing a request needs. */
export interface View {
  readonly operation: Callable;
  readonly redactor: Redactor;
  /** The call's arguments, redacted. */
  args(): ArgValues;
}

/** A request in an envelope, a dry run and the ledger. */
export type Description = Pick<
  Envelope,
  "command" | "argv" | "pipe" | "mcp_server" | "mcp_tool" | "mapped_args"
>;

/** What every call of a tool needs of the host, beyond the program and secrets of its argv. */
export interface ToolNeeds {
  /** The program that it starts. */
  readonly program?: string | undefined;
  /** Programs that toolclad itself starts for it. */
  readonly helpers?: readonly string[];
  readonly secrets?: readonly string[];
  /** Why it would not run as its author meant. */
  readonly fault?:
    | { check: "manifests" | "mcp"; status: "warning" | "problem"; message: string }
    | undefined;
}

export interface Backend<
  Keys,
  Spec extends Compiled,
  Sent extends BackendRequest,
  Config = unknown,
> {
  /** The name of its section in a manifest. */
  readonly name: string;
  readonly help: string;
  /** The keys of that section; `undefined` if it has none. */
  readonly keys: Keys;
  /** Any mode but `oneshot` keeps something open between calls. */
  readonly mode: "oneshot" | "session" | "browser";
  /** Set if it uses the network: to the manifest's one host, or within a scope of its own. */
  readonly network?: "fixed_host" | "own_scope";
  /** Set if its calls can run on another host. */
  readonly runsOnHosts?: true;
  /** Set if only a program that imports toolclad can carry out its calls. */
  readonly needsHandler?: true;
  /** Set if toolclad's own process does its work, so that limits and the sandbox do not apply. */
  readonly startsNoProgram?: true;
  /** Set if its output is JSON that it writes itself. */
  readonly writesJson?: true;
  compile(section: TableOf<Keys>, args: ReadonlyMap<string, DeclaredArg>, findings: Findings): Spec;
  /** For a backend whose section declares commands, each of which is a tool. */
  commands?(spec: Spec, loading: CommandLoading): CompiledCommand[];
  /** Exactly what a call would send. */
  plan(spec: Spec, planning: Planning<Config>): Sent;
  describe(request: Sent, view: View): Description;
  /** What a dry run and an approver are shown besides. */
  preview?(request: Sent, view: View): Partial<DryRun>;
  needs?(spec: Spec, config: Config | undefined, isInstalled: (name: string) => boolean): ToolNeeds;
  load(): Promise<{ createRunner(options: RunnerOptions): Runner<Sent> }>;
}

/** A backend as the rest of toolclad holds it: it gets back only what it made itself. */
export type AnyBackend = Backend<unknown, Compiled, BackendRequest>;

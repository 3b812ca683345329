import { draftManifest } from "../authoring/init/draft.ts";
import { createManifest, createProject, SAMPLE_TOOL } from "../authoring/init/files.ts";
import { BACKENDS, scaffold } from "../authoring/init/scaffolds.ts";
import type { Contract } from "../manifest/contract.ts";
import { quoted } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { findConfig } from "../project/discover.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { print, printJson } from "./print.ts";

const DRAFTED_BACKEND = "command";

interface Result {
  readonly created: readonly string[];
  readonly kept: readonly string[];
  /** Which guards this machine cannot give, and why. */
  readonly notes?: readonly string[];
  /** Command lines to try. */
  readonly next: readonly string[];
}

async function initProject(input: Input): Promise<Result> {
  if (input.has("backend") || input.rest.length > 0) {
    throw usageError("name the tool first: toolclad init NAME");
  }
  const next = [
    `toolclad run ${SAMPLE_TOOL} --arg name=Ada`,
    "toolclad add git_log rg_search",
    "toolclad serve --print-config claude",
  ];
  return { ...await createProject(), next };
}

function manifestText(name: string, input: Input): string {
  const wanted = input.text("backend") ?? DRAFTED_BACKEND;
  const backend = BACKENDS.find((known) => known === wanted);
  if (!backend) throw usageError(`--backend takes ${BACKENDS.join(", ")}, not ${quoted(wanted)}`);
  if (input.rest.length === 0) return scaffold(name, backend);
  if (wanted !== DRAFTED_BACKEND) {
    throw usageError("a command line drafts only the command backend");
  }
  return draftManifest(name, input.rest);
}

function trial({ backend, manifest, args }: Contract): string {
  const { name } = manifest.tool;
  if (backend.mode !== "oneshot") return `toolclad session ${name}`;
  const needed = [...args.values()].filter(({ definition }) => definition.required);
  return ["toolclad test", name, ...needed.map((arg) => `--arg ${arg.name}=VALUE`)].join(" ");
}

function initTool(name: string, input: Input): Result {
  const { file, contract } = createManifest(manifestText(name, input));
  // A draft may use the root and the scope file that a project brings.
  const setUp = input.rest.length > 0 && !findConfig(platform.cwd()) ? ["toolclad init"] : [];
  return {
    created: [file],
    kept: [],
    next: [...setUp, `toolclad validate ${file} --strict`, trial(contract)],
  };
}

const command: Command = {
  usage: ["init", `init NAME [--backend ${BACKENDS.join("|")}]`, "init NAME -- PROGRAM [ARG]..."],
  description: "Sets up a project in this folder. With a name, writes tools/NAME.clad.toml: " +
    "a scaffold, or a draft of the command line after --. It never overwrites a file.",
  flags: { backend: { value: "BACKEND", help: "The kind of scaffold; command by default" } },
  examples: [
    "toolclad init",
    "toolclad init get_item --backend http",
    "toolclad init recent -- git log --max-count={n}",
  ],
  async run(input) {
    const [name, extra] = input.positionals;
    if (extra !== undefined) {
      throw usageError(`unexpected ${quoted(extra)}: a command line goes after --`);
    }
    const result = name === undefined ? await initProject(input) : initTool(name, input);
    if (input.json) printJson(result);
    else {
      print([
        ...result.created.map((file) => `created ${file}`),
        ...result.kept.map((file) => `kept    ${file}`),
        ...result.notes?.map((note) => `\nNote: ${note}`) ?? [],
        "\nNext:",
        ...result.next.map((line) => `  ${line}`),
      ].join("\n"));
    }
    return EXIT.ok;
  },
};

export default command;

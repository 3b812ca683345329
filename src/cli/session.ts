import { untilAborted } from "../core/async.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { Lines } from "../core/lines.ts";
import { isObject } from "../core/output/json_value.ts";
import { quoted, suggestion, visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import type { RawArgs, Toolbox } from "../runtime/types.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { openCliToolbox, OPERATOR_FLAGS, PRINCIPAL_FLAG, TOOLS_FLAG } from "./operator.ts";
import { printError, terminalJson } from "./print.ts";

const printLine = (value: unknown): void => platform.writeStdout(`${terminalJson(value)}\n`);

/** The commands of a session or browser tool. */
function commandsOf(toolbox: Toolbox, tool: string): string[] {
  const manifests = toolbox.list().map(({ manifest }) => manifest);
  const manifest = manifests.find((each) => each.tool.name === tool);
  const commands = (manifest?.session ?? manifest?.browser)?.commands;
  if (commands) return Object.keys(commands);
  if (manifest) {
    throw usageError(`${quoted(tool)} is not a session or a browser; use 'toolclad run'`);
  }
  const broken = toolbox.failures().find(({ file }) => file.endsWith(`/${tool}.clad.toml`));
  const hint = suggestion(tool, manifests.map((each) => each.tool.name)) ??
    "'toolclad list' shows the tools";
  throw broken?.error ?? new ToolCladError("unknown_tool", `unknown tool ${quoted(tool)}; ${hint}`);
}

async function* inputLines(): AsyncGenerator<string, undefined> {
  const lines = new Lines();
  for await (const chunk of platform.readStdin()) yield* lines.add(chunk);
  const last = lines.rest();
  if (last !== "") yield last;
}

function parseLine(line: string, commands: readonly string[]): [command: string, args: RawArgs] {
  const command = /^[^\s{]*/.exec(line)![0];
  if (!commands.includes(command)) {
    const hint = suggestion(command, commands) ?? `the commands are ${commands.join(", ")}`;
    throw new ToolCladError("unknown_tool", `unknown command ${quoted(command)}; ${hint}`);
  }
  try {
    const args: unknown = JSON.parse(line.slice(command.length) || "{}");
    if (isObject(args)) return [command, args];
  } catch {
    // The parser's message would quote the line, which may hold a password.
  }
  const message = `the arguments must be one JSON object, as in: ${command} {"name": "value"}`;
  throw new ToolCladError("invalid_arguments", message);
}

/** Carries out each line of stdin, and returns the highest exit code that any of them earned. */
async function converse(toolbox: Toolbox, tool: string, input: Input): Promise<number> {
  const commands = commandsOf(toolbox, tool);
  const { signal } = input;
  const options = { signal, principal: input.text("principal"), approve: input.has("approve") };
  const byHand = platform.isTerminal("stdin");
  if (byHand) {
    platform.writeStderr(`Commands: ${visible(commands.join(", "))}. Ctrl-D ends the session.\n`);
  }
  const lines = inputLines();
  let code: number = EXIT.ok;
  while (!signal.aborted) {
    if (byHand) platform.writeStderr(`${visible(tool)}> `);
    const next = await untilAborted(lines.next(), signal).catch((thrown) => {
      if (!signal.aborted) throw new ToolCladError("io_error", `stdin: ${messageOf(thrown)}`);
    });
    if (!next || next.done) break;
    const line = next.value.trim();
    if (line === "" || line.startsWith("#")) continue;
    try {
      const [command, args] = parseLine(line, commands);
      const envelope = await toolbox.call(`${tool}.${command}`, args, options);
      printLine(envelope);
      if (envelope.status !== "success") code = EXIT.toolFailed;
    } catch (thrown) {
      if (!(thrown instanceof ToolCladError)) throw thrown;
      if (input.json) printLine({ error: { code: thrown.code, message: thrown.message } });
      else printError(thrown.message);
      code = Math.max(code, EXIT.refused);
    }
  }
  if (byHand) platform.writeStderr("\n");
  return code;
}

const command: Command = {
  usage: ["session TOOL [options]"],
  description: "Drive a terminal or browser tool with 'COMMAND {json arguments}' lines on stdin",
  flags: {
    approve: { help: "Approve every command that needs approval" },
    ...TOOLS_FLAG,
    ...PRINCIPAL_FLAG,
    ...OPERATOR_FLAGS,
  },
  examples: [
    "toolclad session sqlite_session --root data=./data",
    `echo 'select {"command": "SELECT 1;"}' | toolclad session psql_session --json`,
  ],
  async run(input) {
    const [tool, ...extra] = input.positionals;
    if (tool === undefined || extra.length > 0) throw usageError("give the name of one tool");
    const toolbox = await openCliToolbox(input);
    try {
      return await converse(toolbox, tool, input);
    } finally {
      await toolbox.close();
    }
  },
};

export default command;

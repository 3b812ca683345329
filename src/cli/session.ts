import { untilAborted } from "../core/async.ts";
import { isTable } from "../core/data.ts";
import type { Envelope } from "../core/envelope.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { Lines } from "../core/lines.ts";
import { quoted, suggestion, visible } from "../core/text.ts";
import type { Operation } from "../manifest/contract.ts";
import { callTool } from "../pipeline/call.ts";
import { newContext, type Workplace, workplaceOf } from "../pipeline/context.ts";
import { platform } from "../platform/mod.ts";
import type { RawArgs } from "../toolbox/types.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { withLedgerCopy } from "./ledger_copy.ts";
import { OPERATOR_FLAGS, PRINCIPAL_FLAG, TOOLS_FLAG } from "./operator.ts";
import { printEnvelope, printError, terminalJson } from "./print.ts";
import { loadTarget, type Target } from "./target.ts";

const printLine = (value: unknown): void => platform.writeStdout(`${terminalJson(value)}\n`);

function requireStateful({ contract, command }: Target): void {
  const tool = quoted(contract.manifest.tool.name);

  if (contract.backend.mode === "oneshot") {
    throw usageError(`${tool} is not a session or a browser; use 'toolclad run'`);
  }
  if (command) throw usageError(`name the whole tool, ${tool}; its commands are read from stdin`);
}

async function* inputLines(): AsyncGenerator<string, undefined> {
  const lines = new Lines();
  for await (const chunk of platform.readStdin()) yield* lines.add(chunk);
  const last = lines.rest();
  if (last !== "") yield last;
}

function parseLine(line: string, operations: readonly Operation[]): [Operation, RawArgs] {
  const command = /^[^\s{]*/.exec(line)![0];
  const operation = operations.find(({ subCommand }) => subCommand === command);
  if (!operation) {
    const commands = operations.map(({ subCommand }) => subCommand!);
    const hint = suggestion(command, commands) ?? `the commands are ${commands.join(", ")}`;
    throw new ToolCladError("unknown_tool", `unknown command ${quoted(command)}; ${hint}`);
  }
  try {
    const args: unknown = JSON.parse(line.slice(command.length) || "{}");
    if (isTable(args)) return [operation, args];
  } catch {
    // The parser's message would quote the line, which may hold a password.
  }
  const message = `the arguments must be one JSON object, as in: ${command} {"name": "value"}`;
  throw new ToolCladError("invalid_arguments", message);
}

/** Carries out each line of stdin, and returns the highest exit code that any of them earned. */
async function converse(target: Target, workplace: Workplace, input: Input): Promise<number> {
  const { manifest, operations } = target.contract;
  const { signal } = input;
  const options = { signal, principal: input.text("principal"), approve: input.has("approve") };
  const byHand = platform.isTerminal("stdin");
  if (byHand) {
    const commands = operations.map(({ subCommand }) => subCommand).join(", ");
    platform.writeStderr(`Commands: ${visible(commands)}. Ctrl-D ends the session.\n`);
  }
  const lines = inputLines();
  let code: number = EXIT.ok;
  while (!signal.aborted) {
    if (byHand) platform.writeStderr(`${visible(manifest.tool.name)}> `);
    const next = await untilAborted(lines.next(), signal).catch((thrown) => {
      if (!signal.aborted) throw new ToolCladError("io_error", `stdin: ${messageOf(thrown)}`);
    });
    if (!next || next.done) break;
    const line = next.value.trim();
    if (line === "" || line.startsWith("#")) continue;
    try {
      const [operation, args] = parseLine(line, operations);
      const envelope = await callTool(operation, args, newContext(workplace, options)) as Envelope;
      if (!printEnvelope(envelope)) return EXIT.toolFailed;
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
  usage: ["session FILE|NAME [options]"],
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
    if (input.positionals.length !== 1) throw usageError("name one manifest's file or one tool");
    const target = await loadTarget(input, { ledger: true });
    requireStateful(target);
    const workplace = workplaceOf(target.snapshot);
    return withLedgerCopy(
      target.snapshot.project,
      () => converse(target, workplace, input).finally(() => workplace.runners.close()),
    );
  },
};

export default command;

import { lazy, own } from "../core/data.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { quoted, suggestion } from "../core/text.ts";
import { withoutSystemError } from "../platform/as_refusal.ts";
import { platform } from "../platform/mod.ts";
import { VERSION } from "../version.ts";
import { parseInput } from "./arguments.ts";
import { EXIT, usageError } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { hangUp } from "./hang_up.ts";
import { commandHelp, overview } from "./help.ts";
import { errorJson, print, printError, printJson } from "./print.ts";

const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 } as const;

/** Set once a signal has arrived. */
let signalExitCode: number | undefined;

/** Until a command asks for this, a signal simply ends the program. */
const interruption = lazy(() => {
  const controller = new AbortController();
  for (const [name, number] of Object.entries(SIGNAL_NUMBERS)) {
    platform.onSignal(name as keyof typeof SIGNAL_NUMBERS, () => {
      if (name === "SIGHUP" && hangUp.handler) return hangUp.handler();
      signalExitCode ??= 128 + number;
      controller.abort();
    });
  }
  return controller.signal;
});

async function dispatch(args: string[], json: boolean): Promise<number> {
  const words = args[0] === "--json" ? [...args.slice(1, 2), "--json", ...args.slice(2)] : args;
  const [name, ...rest] = words[0] === "help" ? [...words.slice(1, 2), "--help"] : words;
  if (name === "--version" || name === "-V") {
    if (json) printJson({ version: VERSION, runtime: platform.runtime });
    else print(`toolclad ${VERSION} (${platform.runtime})`);
    return EXIT.ok;
  }
  if (name === "--help" || name === "-h") {
    print(overview());
    return EXIT.ok;
  }
  if (name === undefined || name === "--json") {
    throw usageError(`no command was given\n\n${overview()}`);
  }
  const entry = own(COMMANDS, name);
  if (!entry) {
    const hint = suggestion(name, Object.keys(COMMANDS)) ?? "toolclad --help lists them";
    throw usageError(`unknown command ${quoted(name)}; ${hint}`);
  }
  const { default: command } = await entry.load();
  try {
    const input = parseInput(rest, command, interruption);
    if (!input.has("help")) return await command.run(input);
    print(commandHelp(command));
    return EXIT.ok;
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError) || thrown.code !== "usage" || json) throw thrown;
    throw usageError(`${thrown.message}\nSee 'toolclad ${name} --help'.`);
  }
}

function report(thrown: unknown, json: boolean): number {
  const known = withoutSystemError(thrown);
  const error = known instanceof ToolCladError
    ? known
    : new ToolCladError("internal", `a fault in toolclad itself: ${messageOf(thrown)}`);
  try {
    if (json) printJson({ error: errorJson(error) });
    else printError(error.message);
  } catch {
    // Stdout cannot be written, which may be the very error.
    printError(error.message);
  }
  return error.code === "usage" ? EXIT.usage : EXIT.refused;
}

/** Runs the command line, and ends the process. */
export async function main(): Promise<never> {
  const args = [...platform.args];
  // The compiled toolclad has no other runtime at hand, so it starts itself as a network's relay.
  Reflect.set(globalThis, Symbol.for("toolclad.cli"), true);
  if (args[0] === "--network-relay") {
    return (await import("../platform/relay_process.ts")).becomeRelay();
  }
  const json = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).includes(
    "--json",
  );
  const code = await dispatch(args, json).catch((thrown) => report(thrown, json));
  return platform.exit(signalExitCode ?? code);
}

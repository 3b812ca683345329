import { counted, visible, visibleLines } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import type { Finding } from "../toolbox/doctor/findings.ts";
import { diagnose } from "../toolbox/doctor/mod.ts";
import { type Command, EXIT, usageError } from "./command.ts";
import { hostsGiven, ON_FLAG } from "./on.ts";
import { OPERATOR_FLAGS, operatorOptions, TOOLS_FLAG } from "./operator.ts";
import { paint, print, printJson } from "./print.ts";

const COLOURS = { ok: "green", warning: "yellow", problem: "red" } as const;
const STATUS_WIDTH = 9;
const CHECK_WIDTH = 11;

function printFinding({ check, status, message, tools }: Finding): void {
  const lines = visibleLines(message).split("\n");
  if (tools.length > 0) lines.push(`tools: ${visible(tools.join(", "))}`);
  const text = lines.join(`\n${" ".repeat(STATUS_WIDTH + CHECK_WIDTH)}`);
  const label = paint(COLOURS[status], status.padEnd(STATUS_WIDTH));
  platform.writeStdout(`${label}${check.padEnd(CHECK_WIDTH)}${text}\n`);
}

const command: Command = {
  usage: ["doctor [DIR] [--on HOSTS]"],
  description: "Checks this host and a folder of tools (default ./tools), and gives the fix for " +
    "each fault. It runs no tool. The exit code is 1 if any tool cannot run. With --on it " +
    "checks those hosts instead: the login, and the programs, roots and sudo of their tools.",
  flags: { ...ON_FLAG, ...TOOLS_FLAG, ...OPERATOR_FLAGS },
  examples: [
    "toolclad doctor",
    "toolclad doctor --sandbox --root workspace=. --json",
    "toolclad doctor --on web",
  ],
  async run(input) {
    if (input.positionals.length > 1) throw usageError("name one folder");
    const dir = input.positionals[0] ?? input.text("tools") ?? "tools";
    const { ok, findings } = await diagnose(
      dir,
      operatorOptions(input),
      hostsGiven(input),
      input.signal,
    );
    if (input.json) printJson({ ok, findings });
    else {
      findings.forEach(printFinding);
      const count = findings.filter(({ status }) => status === "problem").length;
      print(ok ? "\nNo problems." : `\n${counted(count, "problem")} to fix.`);
    }
    return ok ? EXIT.ok : EXIT.refused;
  },
};

export default command;

import { type Envelope, isFailure } from "../core/envelope.ts";
import { oneShot } from "../pipeline/admit.ts";
import { callTool } from "../pipeline/call.ts";
import { newContext, workplaceOf } from "../pipeline/context.ts";
import { platform } from "../platform/mod.ts";
import type { Gate } from "../policy/gate.ts";
import { REPLIES } from "../project/config/replies.ts";
import { ARG_FLAGS, callArgs } from "./call_args.ts";
import { choice } from "./choice.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { withLedgerCopy } from "./ledger_copy.ts";
import { hostsGiven, ON_FLAG } from "./on.ts";
import { OPERATOR_FLAGS, PRINCIPAL_FLAG, TOOLS_FLAG } from "./operator.ts";
import { printEnvelope } from "./print.ts";
import { loadTarget } from "./target.ts";

const CLEAR_LINE = "\r\x1b[K";

/** Shows elapsed time on a terminal, from the first full second. Returns a function that stops. */
function showElapsed(tool: string): () => void {
  if (!platform.isTerminal("stderr")) return () => {};
  let seconds = 0;
  const timer = setInterval(
    () => platform.writeStderr(`${CLEAR_LINE}${tool}: running for ${++seconds} s`),
    1000,
  );
  return () => {
    clearInterval(timer);
    if (seconds > 0) platform.writeStderr(CLEAR_LINE);
  };
}

async function gateFor(input: Input): Promise<Gate | undefined> {
  const canAsk = !input.has("approve") && input.text("args-json") !== "-" &&
    platform.isTerminal("stdin") && platform.isTerminal("stderr");
  return canAsk ? (await import("./ask.ts")).terminalGate : undefined;
}

const command: Command = {
  usage: ["run FILE|NAME [--arg NAME=VALUE]... [--on HOSTS] [--approve]"],
  description: "Validates the arguments, runs the tool, and prints its evidence envelope as JSON.",
  flags: {
    ...ARG_FLAGS,
    ...ON_FLAG,
    approve: { help: "Approve a tool that needs it, without being asked" },
    replies: { value: "full|compact", help: "compact prints only the answer, as a model gets it" },
    ...TOOLS_FLAG,
    ...PRINCIPAL_FLAG,
    ...OPERATOR_FLAGS,
  },
  examples: [
    "toolclad run tools/whois_lookup.clad.toml --arg target=example.com",
    "toolclad run git_log --root workspace=. --arg max_count=5",
    "toolclad run disk_free --on web,db1 --replies compact",
    `echo '{"target":"example.com"}' | toolclad run whois_lookup --args-json -`,
  ],
  async run(input) {
    const isCompact = choice(input, "replies", REPLIES) === "compact";
    if (isCompact && input.json) throw usageError("--replies compact is text: leave out --json");
    const { contract, snapshot } = await loadTarget(input, { ledger: true });
    const operation = oneShot(contract);
    const args = await callArgs(input, operation);
    const workplace = workplaceOf(snapshot);
    let stopShowing = (): void => {};
    const options = {
      approve: input.has("approve"),
      principal: input.text("principal"),
      on: hostsGiven(input),
      signal: input.signal,
    };
    const context = newContext(workplace, options, {
      approver: await gateFor(input),
      onStart: () => stopShowing = showElapsed(operation.name),
    });
    return withLedgerCopy(snapshot.project, async () => {
      const envelope = await callTool(operation, args, context).finally(() => {
        stopShowing();
        return workplace.runners.close();
      }) as Envelope;
      const printed = isCompact
        ? await (await import("./compact_reply.ts")).printCompact(envelope)
        : printEnvelope(envelope, 2);
      if (!printed) return EXIT.toolFailed;
      return isFailure(envelope.status) ? EXIT.toolFailed : EXIT.ok;
    });
  },
};

export default command;

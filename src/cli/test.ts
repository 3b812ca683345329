import type { DryRun } from "../core/envelope.ts";
import type { Resolver } from "../core/net/destination.ts";
import { parseAddress } from "../core/net/range.ts";
import { quoted, visible } from "../core/text.ts";
import type { Contract } from "../manifest/contract.ts";
import { oneShot } from "../pipeline/admit.ts";
import { callTool } from "../pipeline/call.ts";
import { newContext, workplaceOf } from "../pipeline/context.ts";
import { platform } from "../platform/mod.ts";
import { describeConfinement } from "../process/sandbox/confinement.ts";
import { ARG_FLAGS, callArgs } from "./call_args.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { hostLines, hostsGiven, ON_FLAG } from "./on.ts";
import { OPERATOR_FLAGS, pairs, PRINCIPAL_FLAG, TOOLS_FLAG } from "./operator.ts";
import { print, printJson } from "./print.ts";
import { loadTarget } from "./target.ts";

function resolverFor(input: Input): Resolver {
  const given = pairs(input, "resolve", "HOST=IP");
  for (const [, address] of given) {
    if (!parseAddress(address)) {
      throw usageError(`--resolve takes HOST=IP, and ${quoted(address)} is not an address`);
    }
  }
  return (name) => {
    const addresses = given.filter(([host]) => host.toLowerCase() === name).map(([, address]) =>
      address
    );
    return addresses.length > 0 ? addresses : platform.resolveHost(name);
  };
}

function cedarLine(
  { authorization: { decision, reason, policies } }: DryRun,
  { manifest }: Contract,
): string {
  const { cedar } = manifest.tool;
  const names = cedar ? `${cedar.resource} / ${cedar.action}; ` : "";
  if (!policies) return `${names}no policies`;
  return decision === "deny"
    ? `${names}deny: ${reason?.replace(/\n */g, " ")}`
    : `${names}permitted by ${policies.join(", ")}`;
}

function describe(dryRun: DryRun, contract: Contract): string {
  const { confinement, authorization: { decision, reason } } = dryRun;
  const json = (value: unknown): string | undefined =>
    value === undefined ? undefined : JSON.stringify(value);
  const lines: Record<string, string | undefined> = {
    Manifest: contract.source.file,
    Tool: dryRun.tool,
    Arguments: json(dryRun.resolvedArgs),
    Command: dryRun.command,
    Argv: json(dryRun.argv),
    Pipe: json(dryRun.pipe),
    Folder: dryRun.cwd,
    Stdin: json(dryRun.stdin),
    Env: json(dryRun.env),
    URL: dryRun.http_url,
    Headers: json(dryRun.http_headers),
    Body: dryRun.http_body,
    "Sent as": json(dryRun.mapped_args),
    Sandbox: describeConfinement(confinement),
    Cedar: cedarLine(dryRun, contract),
    Timeout: `${dryRun.timeout_seconds}s`,
    "Risk tier": dryRun.risk_tier,
    Approval: decision === "needs_approval"
      ? `required: ${reason}`
      : decision === "deny"
      ? "would not help"
      : "not required",
    ...hostLines(dryRun),
  };
  const shown = Object.entries(lines).filter(([, value]) => value !== undefined);
  return shown.map(([label, value]) => `${`${label}:`.padEnd(11)}${visible(value!)}`).join("\n");
}

/** A flag that a mode would pass over is refused, so that no one believes that it was applied. */
function checkMode(input: Input): void {
  const [mode, unused] = input.has("cases")
    ? ["with --cases", Object.keys(command.flags).filter((f) => f !== "cases" && f !== "tools")]
    : input.has("record")
    ? ["with --record", ["resolve", "on"]]
    : ["without --record", ["approve"]];
  const flag = unused.find(input.has);
  if (flag) throw usageError(`--${flag} cannot be used ${mode}`);
}

const command: Command = {
  usage: [
    "test FILE|NAME [--arg NAME=VALUE]... [--resolve HOST=IP]... [--on HOSTS]",
    "test --cases [FILE|DIR|NAME]...",
    "test FILE|NAME [--arg NAME=VALUE]... --record [--approve]",
  ],
  description: "Checks a call as run would, and shows what would run. Nothing is run, asked or " +
    "recorded, but with --record, which makes the call and adds it to the manifest's cases.",
  flags: {
    ...ARG_FLAGS,
    resolve: { value: "HOST=IP", multiple: true, help: "Answer for a host name, in place of DNS" },
    ...ON_FLAG,
    cases: { help: "Run the cases in each NAME.test.toml (default ./tools), offline" },
    record: { help: "Really run the tool, and add the call to its NAME.test.toml" },
    approve: { help: "With --record, approve a tool that needs it" },
    ...TOOLS_FLAG,
    ...PRINCIPAL_FLAG,
    ...OPERATOR_FLAGS,
  },
  examples: [
    "toolclad test tools/whois_lookup.clad.toml --arg target=example.com",
    "toolclad test curl_fetch --arg url=https://example.com/ --resolve example.com=93.184.215.14 --json",
    "toolclad test git_log --arg max_count=2 --record",
    "toolclad test --cases",
  ],
  async run(input) {
    checkMode(input);
    if (input.has("cases")) return (await import("./test_cases.ts")).testCases(input);
    const { contract, command, snapshot } = await loadTarget(input, {
      resolver: resolverFor(input),
      ledger: input.has("record"),
    });
    const operation = command ?? oneShot(contract);
    if (input.has("record")) {
      return (await import("./test_cases.ts")).record(input, operation, snapshot);
    }
    const options = { dryRun: true, principal: input.text("principal"), on: hostsGiven(input) };
    const workplace = workplaceOf(snapshot);
    const context = newContext(workplace, options);
    // A dry run on hosts may connect, to follow links.
    const dryRun = await callTool(operation, await callArgs(input, operation), context).finally(
      () => workplace.runners.close(),
    ) as DryRun;
    if (input.json) printJson(dryRun);
    else print(`${describe(dryRun, contract)}\n\n[dry run -- command not executed]`);
    return EXIT.ok;
  },
};

export default command;

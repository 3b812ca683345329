/** A plan as others may see it: in dry runs, envelopes and the ledger. */
import type { ArgValues } from "../core/args/spec.ts";
import type { Plan } from "../core/call.ts";
import { mapValues } from "../core/data.ts";
import type { Authorization, DryRun, Envelope } from "../core/envelope.ts";
import { quoteArgv } from "../core/template/quote.ts";
import type { Contract } from "../manifest/contract.ts";
import { createRedactor, REDACTED, type Redactor } from "../output/redact/redactor.ts";
import { platform } from "../platform/mod.ts";
import { reportConfinement } from "../process/sandbox/confinement.ts";
import { sensitiveArgs, sensitiveValues } from "./plan.ts";

const manifestHashes = new WeakMap<Contract, string>();

/** The digest of the manifest's file, or of whatever stood in for one. */
export function manifestHash(contract: Contract): string {
  let hash = manifestHashes.get(contract);
  if (hash === undefined) {
    const { bytes, text } = contract.source;
    hash = `sha256:${platform.sha256(bytes ?? (text || JSON.stringify(contract.manifest)))}`;
    manifestHashes.set(contract, hash);
  }
  return hash;
}

/** Redacts values and leaves names alone, which a short secret could otherwise eat into. */
function redactValues<Value>(
  table: Readonly<Record<string, Value>>,
  redactor: Redactor,
): Record<string, Value> {
  return mapValues(
    table,
    (value) =>
      typeof value === "boolean" && redactor.secrets.includes(`${value}`)
        ? REDACTED as Value
        : redactor.value(value),
  );
}

/** The caller chooses the sensitive values, so those must not blank out its other arguments. */
export function shownArgs({ operation, args, secrets }: Plan, redactor: Redactor): ArgValues {
  const shown = redactValues(args.values, redactor);
  const chosen = sensitiveValues(operation, args).length;
  if (chosen === 0) return shown;
  const hidden = sensitiveArgs(operation).map(({ name }) => name);
  if (operation.line) hidden.push("command");
  const plain = redactValues(args.values, createRedactor(secrets.slice(chosen)));
  return mapValues(plain, (value, name) => hidden.includes(name) ? shown[name]! : value);
}

/** What was asked of the backend, without secrets. */
export function shownCommand(
  plan: Plan,
  redactor: Redactor,
): Pick<Envelope, "command" | "argv" | "mcp_server" | "mcp_tool" | "mapped_args"> {
  const { request, operation: { contract, name, subCommand } } = plan;
  switch (request.backend) {
    case "command": {
      const argv = request.launch.argv.map((entry) => redactor.text(entry));
      const note = contract.command!.form === "executor" ? " (custom executor)" : "";
      return { command: quoteArgv(argv) + note, argv };
    }
    case "http":
      return { command: `${request.method} ${contract.manifest.http!.url}` };
    case "mcp": {
      const { server, tool, args } = request;
      const mapped_args = redactValues(args, redactor);
      return {
        command: `mcp://${server}/${tool}`,
        mcp_server: server,
        mcp_tool: tool,
        mapped_args,
      };
    }
    case "session":
      return { command: redactor.text(request.line) };
    case "browser":
      return { command: `${subCommand} ${JSON.stringify(shownArgs(plan, redactor))}` };
    case "callback":
      return { command: `callback:${name}` };
  }
}

function requestDetails({ request }: Plan, redactor: Redactor): Partial<DryRun> {
  if (request.backend === "http") {
    return {
      http_method: request.method,
      http_url: redactor.text(request.url),
      http_headers: redactValues(request.headers, redactor),
      ...request.body !== undefined && { http_body: redactor.text(request.body) },
    };
  }
  if (request.backend !== "command" && request.backend !== "session") return {};
  const { argv, cwd, env } = request.launch;
  const stdin = request.backend === "command" ? request.stdin : undefined;
  return {
    argv: argv.map((entry) => redactor.text(entry)),
    ...cwd !== undefined && { cwd },
    ...stdin !== undefined && { stdin: redactor.text(stdin) },
    ...Object.keys(env).length > 0 && { env: redactValues(env, redactor) },
  };
}

/** Keys the digest of a call with sensitive values, which could otherwise be guessed from it. */
let fingerprintKey: string | undefined;

function fingerprintOf({ operation, principal, args, secrets, request }: Plan): string {
  const { contract, name } = operation;
  const key = secrets.length > 0 ? fingerprintKey ??= platform.randomHex(32) : "";
  const cwd = "launch" in request ? request.launch?.cwd : undefined;
  const facts = [
    key,
    principal,
    manifestHash(contract),
    contract.customTypes,
    name,
    args.values,
    cwd,
    reportConfinement("launch" in request ? request.launch?.confinement : undefined),
  ];
  return `sha256:${platform.sha256(JSON.stringify(facts))}`;
}

export function dryRunOf(plan: Plan, authorization: Authorization): DryRun {
  const redactor = createRedactor(plan.secrets);
  return {
    status: "dry_run",
    scan_id: plan.scanId,
    tool: plan.operation.name,
    ...shownCommand(plan, redactor),
    ...requestDetails(plan, redactor),
    resolvedArgs: shownArgs(plan, redactor),
    timeout_seconds: plan.timeoutMs / 1000,
    risk_tier: plan.operation.riskTier,
    confinement: reportConfinement(
      "launch" in plan.request ? plan.request.launch?.confinement : undefined,
    ),
    principal: plan.principal,
    authorization: authorization.reason === undefined
      ? authorization
      : { ...authorization, reason: redactor.text(authorization.reason) },
    fingerprint: fingerprintOf(plan),
  };
}

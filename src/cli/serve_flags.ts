import { quoted } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { resolve } from "../platform/path.ts";
import { DISCOVERY, REPLIES } from "../project/config/replies.ts";
import { readOperatorFile } from "../project/files.ts";
import { canonicalHost, isLoopback, parseAddress } from "../server/transport/address.ts";
import { splitGlobs } from "../server/tools/names.ts";
import {
  DEFAULT_LIMITS,
  type HttpSettings,
  LEAST_LIMITS,
  type Settings,
} from "../server/settings.ts";
import { readTokenFile, singleCaller, TOKEN_VARIABLE } from "../server/auth/tokens.ts";
import { choice } from "./choice.ts";
import { type Flag, type Input, usageError } from "./command.ts";
import { OPERATOR_FLAGS, PRINCIPAL_FLAG } from "./operator.ts";

const { jobAfterSeconds, maxResultBytes, maxRequestBytes, maxConcurrent, maxQueue } =
  DEFAULT_LIMITS;

export const SERVE_FLAGS: Readonly<Record<string, Flag>> = {
  "only": { value: "GLOB", multiple: true, help: "Serve only the tools that match" },
  "except": { value: "GLOB", multiple: true, help: "Leave out the tools that match" },
  "replies": { value: "full|compact", help: "compact gives each answer once, as text" },
  "discover": { value: "list|search", help: "search lists a finder in place of every tool" },
  "pin": { value: "GLOB", multiple: true, help: "List these tools beside the finder" },
  "watch": { help: "Reload manifests, types, scope and policies when they change" },
  "approvals": {
    value: "elicit|queue",
    help: "Ask the client's user (the default), or wait for 'toolclad approvals grant'",
  },
  "http": { value: "[HOST:]PORT", help: "Serve at /mcp instead of on stdio; loopback by default" },
  "token-file": { value: "FILE", help: `Callers and their tokens, in place of ${TOKEN_VARIABLE}` },
  "no-auth": { help: "Require no token; on loopback only" },
  "allow-host": { value: "NAME", multiple: true, help: "Accept this name in Host and Origin" },
  "tls-cert": { value: "FILE", help: "Serve HTTPS with this PEM certificate and its chain" },
  "tls-key": { value: "FILE", help: "The certificate's private key" },
  "drain": { value: "SECONDS", help: "After SIGTERM, let calls finish for up to this long" },
  "job-after": { value: "SECONDS", help: `When a call becomes a job (${jobAfterSeconds})` },
  "max-result-bytes": { value: "N", help: `Send a handle for a larger result (${maxResultBytes})` },
  "max-request-bytes": { value: "N", help: `Refuse a larger request (${maxRequestBytes})` },
  "max-concurrent": { value: "N", help: `Calls that run at once (${maxConcurrent})` },
  "max-queue": { value: "N", help: `Calls that may wait for their turn (${maxQueue})` },
  "print-config": {
    value: "claude|codex|cursor|gemini|vscode",
    help: "Print that client's entry and exit",
  },
  ...PRINCIPAL_FLAG,
  ...OPERATOR_FLAGS,
};

function whole(input: Input, flag: string, least: number): number | undefined {
  const given = input.text(flag);
  if (given === undefined) return undefined;
  if (/^\d{1,9}$/.test(given) && Number(given) >= least) return Number(given);
  throw usageError(
    `--${flag} takes a whole number from ${least} to 999999999, not ${quoted(given)}`,
  );
}

function seconds(input: Input, flag: string): number | undefined {
  const given = input.text(flag);
  if (given === undefined) return undefined;
  if (/^\d{1,6}(\.\d+)?$/.test(given) && Number(given) > 0) return Number(given);
  throw usageError(`--${flag} takes seconds, above 0 and below 1000000, not ${quoted(given)}`);
}

function authentication(
  input: Input,
  host: string,
  principal: string,
): Pick<HttpSettings, "callers" | "tokenFile" | "anyone"> {
  const file = input.text("token-file");
  const none = { callers: new Map(), tokenFile: undefined, anyone: undefined };
  if (input.has("no-auth")) {
    if (file !== undefined) throw usageError("--no-auth and --token-file exclude each other");
    if (isLoopback(host)) return { ...none, anyone: { name: principal } };
    throw usageError(`--no-auth is accepted on loopback only, and ${quoted(host)} is not`);
  }
  if (file !== undefined) {
    return { ...none, callers: readTokenFile(resolve(file)), tokenFile: resolve(file) };
  }
  const token = platform.env(TOKEN_VARIABLE);
  return token ? { ...none, callers: singleCaller(token, principal) } : none;
}

function tlsFiles(input: Input): HttpSettings["tls"] {
  if (input.has("tls-cert") !== input.has("tls-key")) {
    throw usageError("--tls-cert and --tls-key go together");
  }
  if (!input.has("tls-cert")) return undefined;
  const read = (flag: string, label: string): string => {
    const text = readOperatorFile(resolve(input.text(flag)!), { walked: false });
    if (text.includes(`${label}-----`) && !text.includes("ENCRYPTED")) return text;
    throw usageError(`--${flag} must name a PEM file with a ${label} and no passphrase`);
  };
  return { cert: read("tls-cert", "CERTIFICATE"), key: read("tls-key", "PRIVATE KEY") };
}

export function allowedHosts(input: Input): string[] {
  return input.all("allow-host").map((name) => {
    const host = canonicalHost(name);
    if (host) return host;
    throw usageError(`--allow-host takes a name with no scheme or port, not ${quoted(name)}`);
  });
}

function httpSettings(input: Input, principal: string): HttpSettings | undefined {
  const given = input.text("http");
  if (given === undefined) {
    const stray = ["token-file", "no-auth", "allow-host", "tls-cert", "tls-key"].find((flag) =>
      input.has(flag)
    );
    if (stray) throw usageError(`--${stray} applies only with --http`);
    return undefined;
  }
  const address = parseAddress(given);
  const callers = authentication(input, address.hostname, principal);
  return { ...address, ...callers, tls: tlsFiles(input), allowedHosts: allowedHosts(input) };
}

export function serveSettings(input: Input): Settings {
  const principal = input.text("principal") ?? "local";
  if (principal === "") throw usageError("--principal needs a name");
  return {
    only: splitGlobs(input.all("only")),
    except: splitGlobs(input.all("except")),
    replies: choice(input, "replies", REPLIES),
    discover: choice(input, "discover", DISCOVERY),
    pin: splitGlobs(input.all("pin")),
    watch: input.has("watch"),
    drainSeconds: input.text("drain") === "0" ? 0 : seconds(input, "drain") ?? 0,
    approvals: choice(input, "approvals", ["elicit", "queue"]) ?? "elicit",
    jobAfterSeconds: seconds(input, "job-after") ?? jobAfterSeconds,
    maxResultBytes: whole(input, "max-result-bytes", LEAST_LIMITS.maxResultBytes) ?? maxResultBytes,
    maxRequestBytes: whole(input, "max-request-bytes", LEAST_LIMITS.maxRequestBytes) ??
      maxRequestBytes,
    maxConcurrent: whole(input, "max-concurrent", LEAST_LIMITS.maxConcurrent) ?? maxConcurrent,
    maxQueue: whole(input, "max-queue", LEAST_LIMITS.maxQueue) ?? maxQueue,
    principal,
    http: httpSettings(input, principal),
  };
}

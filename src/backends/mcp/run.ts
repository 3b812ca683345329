/** The `[mcp]` backend: calls a tool of another MCP server. */
import { anySignal, startDeadline } from "../../core/async.ts";
import { mapValues } from "../../core/data.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { quoted, visible } from "../../core/text.ts";
import { redactorFor } from "../../output/redact/values.ts";
import { Capture } from "../../process/capture.ts";
import { CANCELLED, failed, timedOutAfter } from "../failure.ts";
import type { Outcome, Plan, Progress, RunContext, Runner } from "../runner.ts";
import type { Connection } from "./connection.ts";
import { Connections } from "./connections.ts";
import { markIntegers } from "./exact_json.ts";
import { HttpStatusError } from "./http_fetch.ts";
import type { McpRequest } from "./plan.ts";
import { outcomeOf } from "./result.ts";

const RENEWED = "The server had forgotten the session, so the call was sent in a new one; " +
  "what the server kept for the old one is gone.";
const LONGEST_QUOTE = 500;

/** Quotes the start of an error's body. It is redacted before it is cut, or half a secret shows. */
function withBody(error: string, body: Capture, plan: Plan): Outcome {
  const redactor = redactorFor(plan);
  const clean = redactor.bytes(body.bytes(), body.truncated);
  const quote = new TextDecoder().decode(clean).replace(/\s+/g, " ").trim().slice(0, LONGEST_QUOTE);
  const output = new Capture(plan.maxBytes);
  output.add(clean);
  return {
    status: "error",
    error: quote ? `${error}: ${visible(quote)}` : error,
    output: output.bytes(),
    truncated: body.truncated || output.truncated,
    redacted: redactor.hit,
  };
}

async function send(
  plan: Plan<McpRequest>,
  connections: Connections,
  { signal, onProgress }: RunContext,
): Promise<Outcome> {
  const { request, evidenceRoot, timeoutMs } = plan;
  const { tool, numeric } = request;
  const args = mapValues(request.args, (it, key) => numeric.includes(key) ? markIntegers(it) : it);
  const deadline = startDeadline(timeoutMs, signal);
  const report = onProgress &&
    (({ progress, total, message }: Progress) => onProgress({ progress, total, message }));
  let used: Connection | undefined;
  const call = async (connection: Connection, renewed: boolean): Promise<Outcome> => {
    used = connection;
    const result = await connection.call({ tool, args }, deadline.signal, report);
    const outcome = outcomeOf(result, plan.maxBytes);
    return renewed ? { ...outcome, warnings: [RENEWED, ...outcome.warnings!] } : outcome;
  };
  const explain = (thrown: unknown): Outcome => {
    if (thrown instanceof ToolCladError) throw thrown;
    if (deadline.expired()) return failed(timedOutAfter(timeoutMs));
    if (signal?.aborted) return failed(CANCELLED);
    const reason = used?.explain(thrown) ?? messageOf(thrown);
    const error = `MCP server ${quoted(request.server)}: ${reason}`;
    if (thrown instanceof HttpStatusError) return withBody(error, thrown.body, plan);
    return failed({ status: "error", error });
  };
  const outcome = await connections.use(request, evidenceRoot, deadline.signal, call)
    .catch(explain).finally(deadline.dispose);
  return { ...outcome, held: await used?.held() };
}

export function createRunner(): Runner<McpRequest> {
  const connections = new Connections();
  const closed = new AbortController();
  return {
    run(plan, context) {
      const { signal, dispose } = anySignal(context.signal, closed.signal);
      return send(plan, connections, { ...context, signal }).finally(dispose);
    },
    close() {
      closed.abort();
      return connections.close();
    },
  };
}

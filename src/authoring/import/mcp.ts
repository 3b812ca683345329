/** The tools of a declared MCP server, as candidates. */
import type { Planning } from "../../backends/backend.ts";
import { listServerTools, type ServerTool } from "../../backends/mcp/list_tools.ts";
import { mcp } from "../../backends/mcp/mod.ts";
import type { McpSpec } from "../../backends/mcp/spec.ts";
import { serverAccess } from "../../backends/mcp/plan.ts";
import { own } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import { quoted, suggestion } from "../../core/text.ts";
import { ensureEvidenceRoot, evidenceRoot } from "../../evidence/root.ts";
import { compileManifest } from "../../manifest/compile.ts";
import { createRedactor } from "../../output/redact/redactor.ts";
import { launcher } from "../../pipeline/plan.ts";
import { fetchSecrets } from "../../project/fetch_secret.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import { sentences } from "./describe.ts";
import { type Candidate, Draft, subtable } from "./draft.ts";
import { mapInput } from "./fields.ts";
import { formReader } from "./forms.ts";
import { claimToolName } from "./names.ts";
import { Inexpressible } from "./source.ts";

function manifestText(server: string, tool: ServerTool, name: string, draft: Draft): string {
  if (tool.execution?.taskSupport === "required") {
    throw new Inexpressible("it can only be called as a task, which the proxy does not do");
  }
  const { inputSchema, annotations: hints } = tool;
  const args = draft.declare(mapInput(inputSchema, formReader(inputSchema), 1), "arg");
  const renamed = args.flatMap(([arg, [key]]): [string, string][] =>
    arg === key ? [] : [[arg, String(key)]]
  );
  // A server's word may raise the risk, but never lowers it.
  const destructive = hints?.destructiveHint === true;
  if (hints?.readOnlyHint === true && !destructive) {
    draft.notes.add('the server calls it read-only; if so, set read_only and risk_tier = "low"');
  }
  const facts = {
    name,
    description: sentences(tool.description ?? tool.title) || tool.name,
    risk_tier: destructive ? "high" : "medium",
    destructive: destructive || undefined,
  };
  return draft.text(`the tool ${quoted(tool.name)} of the MCP server ${quoted(server)}`, facts, [
    [["mcp"], { server, tool: tool.name }],
    ...subtable(["mcp", "field_map"], renamed),
  ], "text");
}

export function toolCandidates(server: string, tools: readonly ServerTool[]): Candidate[] {
  const taken = new Set<string>();
  return tools.map((tool) => {
    const name = claimToolName(taken, `${server} ${tool.name}`);
    return { name, source: tool.name, write: (draft) => manifestText(server, tool, name, draft) };
  });
}

/** Starts the server as a call of an imported manifest would, in the same sandbox. */
function serverLauncher(server: string, snapshot: Snapshot, root: string): Planning["launch"] {
  const bare = { name: "list", inputSchema: { type: "object" as const } };
  const { operations } = compileManifest(manifestText(server, bare, bare.name, new Draft()));
  return launcher(operations[0]!, { values: {} }, snapshot, root);
}

export async function mcpCandidates(
  server: string,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<Candidate[]> {
  const { project } = snapshot;
  const servers = project.config.mcp?.servers ?? {};
  const declared = own(servers, server);
  if (!declared) {
    const help = suggestion(server, Object.keys(servers)) ??
      "declare it under [mcp.servers] in toolclad.toml";
    throw new ToolCladError("not_found", `no MCP server is named ${quoted(server)}; ${help}`);
  }
  const root = evidenceRoot(project.config);
  ensureEvidenceRoot(root);
  const needs = mcp.needs!(
    { section: { server, tool: "" } } as McpSpec,
    project.config.mcp,
    () => true,
  );
  await fetchSecrets(needs.secrets ?? [], project);
  const secrets: string[] = [];
  const secret = (name: string): string => {
    secrets.push(project.secret(name));
    return secrets.at(-1)!;
  };
  const address = serverAccess(declared, {
    secret,
    launch: serverLauncher(server, snapshot, root),
  });
  // A server may echo its secrets, in a failure or in what it says of its tools.
  const redactor = createRedactor(secrets);
  try {
    const tools = await listServerTools(address, root, { signal });
    return toolCandidates(server, redactor.value(tools) as ServerTool[]);
  } catch (thrown) {
    if (!(thrown instanceof ToolCladError)) throw thrown;
    throw new ToolCladError(thrown.code, redactor.text(thrown.message));
  }
}

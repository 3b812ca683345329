import { own } from "../../core/data.ts";
import { secretsIn, splitPlaceholders } from "../../core/template/placeholders.ts";
import { quoted } from "../../core/text.ts";
import { redactValues } from "../../output/redact/values.ts";
import type { Backend } from "../backend.ts";
import { MCP_KEYS, type McpConfig } from "./keys.ts";
import { type McpRequest, planMcp } from "./plan.ts";
import { compileMcp, type McpSpec } from "./spec.ts";

export const mcp: Backend<typeof MCP_KEYS, McpSpec, McpRequest, McpConfig> = {
  name: "mcp",
  help: "Passes the call to an MCP server.",
  keys: MCP_KEYS,
  mode: "oneshot",
  compile: compileMcp,
  plan: planMcp,
  describe: ({ server, tool, args }, { redactor }) => ({
    command: `mcp://${server}/${tool}`,
    mcp_server: server,
    mcp_tool: tool,
    mapped_args: redactValues(args, redactor),
  }),
  needs({ section: { server } }, config) {
    const declared = own(config?.servers, server);
    if (!declared) {
      const message = `the server ${quoted(server)} is not declared, so calls are only ` +
        `previewed: add [mcp.servers.${server}] to toolclad.toml`;
      return { fault: { check: "mcp", status: "problem", message } };
    }
    const { exec = [], env = {}, url = "", headers = {} } = declared;
    const texts = [...exec, ...Object.values(env), url, ...Object.values(headers)];
    return {
      program: exec[0],
      secrets: texts.flatMap((text) => secretsIn(splitPlaceholders(text))),
    };
  },
  load: () => import("./run.ts"),
};

import { createHash } from "node:crypto";

export const sha256 = (text: string | Uint8Array) =>
  createHash("sha256").update(text).digest("hex");

const manifest_hash = `sha256:${sha256("manifest")}`;

export const intent = (scan_id: string, args = {}) => ({
  kind: "intent" as const,
  scan_id,
  principal: "local",
  tool: "echo",
  manifest_hash,
  args,
  command: "echo",
  decision: "allow" as const,
  confinement: { sandbox: "none" as const },
});

export const result = (scan_id: string, output_path?: string) => ({
  kind: "result" as const,
  scan_id,
  tool: "echo",
  status: "success" as const,
  exit_code: 0,
  duration_ms: 2,
  output_hash: `sha256:${sha256(scan_id)}`,
  output_path,
});

export const refusal = (scan_id: string, tool = "echo") => ({
  kind: "refusal" as const,
  scan_id,
  principal: "guest",
  tool,
  args: {},
  decision: "deny" as const,
  code: "policy_denied" as const,
  message: "no policy permits it",
});

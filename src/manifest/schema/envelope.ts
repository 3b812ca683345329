import type { JsonSchema } from "../../core/data.ts";
import { STATUSES } from "../../core/envelope.ts";
import { publishedResultsSchema } from "../../output/schema/published.ts";

const STRING = { type: "string" };
const INTEGER = { type: "integer" };

/** `results` when the output was not parsed: every such envelope keeps the raw text. */
const UNPARSED = { type: "object", properties: { raw_output: STRING }, required: ["raw_output"] };

/** The schema of an envelope of any status, given the manifest's `[output.schema]`. */
export function envelopeSchema(resultsSchema: JsonSchema | boolean = { type: "object" }): {
  type: "object";
  properties: Record<string, JsonSchema>;
  required: string[];
} {
  const parsed = publishedResultsSchema(resultsSchema);
  const admitsAnything = Object.entries(parsed).every((entry) => entry.join() === "type,object");
  return {
    type: "object",
    properties: {
      envelope_version: INTEGER,
      status: { type: "string", enum: [...STATUSES] },
      scan_id: STRING,
      tool: STRING,
      command: STRING,
      argv: { type: "array", items: STRING },
      timestamp: { type: "string", format: "date-time" },
      duration_ms: INTEGER,
      exit_code: INTEGER,
      stderr: STRING,
      http_status: INTEGER,
      http_headers: { type: "object" },
      attempts: INTEGER,
      error: STRING,
      warnings: { type: "array", items: STRING },
      output_hash: STRING,
      stderr_hash: STRING,
      attachments: { type: "array", items: { type: "object" } },
      output_truncated: { type: "boolean" },
      redacted: { type: "boolean" },
      results: admitsAnything ? { type: "object" } : { type: "object", anyOf: [parsed, UNPARSED] },
    },
    required: ["status", "scan_id", "tool", "command", "timestamp", "results"],
  };
}

/** A tool as `tools/list` shows it. */
import type { JsonSchema, Table } from "../../core/data.ts";
import { STATUSES } from "../../core/envelope.ts";
import { envelopeSchema } from "../../manifest/schema/envelope.ts";
import { portableInputSchema } from "../../manifest/schema/portable.ts";
import type { ToolSection } from "../../manifest/tool_keys.ts";
import type { Tool } from "../../toolbox/types.ts";
import { JOB_STATUSES } from "../jobs/job.ts";
import { IMAGE_MARKER } from "../results/present.ts";
import type { ToolDefinition } from "../sdk.ts";
import { withHosts } from "./on_hosts.ts";

const HINTS = {
  read_only: "readOnlyHint",
  destructive: "destructiveHint",
  idempotent: "idempotentHint",
  network_egress: "openWorldHint",
} as const;

/** Only what the manifest declares: a client's own defaults are the cautious ones. */
function annotationsOf(section: ToolSection): Table<boolean> | undefined {
  const declared = Object.entries(HINTS)
    .map(([key, hint]) => [hint, section[key as keyof typeof HINTS]])
    .filter(([, value]) => value !== undefined);
  return declared.length > 0 ? Object.fromEntries(declared) : undefined;
}

const IMAGE_SENT = {
  type: "object",
  properties: {
    image: { type: "object", properties: { data: { const: IMAGE_MARKER } }, required: ["data"] },
  },
  required: ["image"],
};

/** A schema with rules for an image's data would refuse the marker that takes its place. */
function admittingImage(results: JsonSchema): JsonSchema {
  const { anyOf } = results;
  if (!Array.isArray(anyOf) || !JSON.stringify(anyOf).includes('"image"')) return results;
  return { ...results, anyOf: [...anyOf, IMAGE_SENT] };
}

/**
 * Admits an envelope, an envelope with a handle in place of `results`, and a job. Clients show it
 * to a model once for each tool, so it names only the fields that a model acts on.
 */
function replySchema(resultsSchema: Parameters<typeof envelopeSchema>[0]): JsonSchema {
  const { scan_id, exit_code, http_status, stderr, error, warnings, results } =
    envelopeSchema(resultsSchema).properties;
  return {
    type: "object",
    properties: {
      status: { type: "string", enum: [...STATUSES, ...JOB_STATUSES] },
      ...{ scan_id, exit_code, http_status, stderr, error, warnings },
      results: admittingImage(results!),
      preview: { type: "object" },
      result_handle: { type: "string" },
      job_handle: { type: "string" },
    },
    required: ["status"],
  };
}

export function definitionOf(name: string, tool: Tool): ToolDefinition {
  const { manifest, schema } = tool;
  const annotations = annotationsOf(manifest.tool);
  return withHosts({
    name,
    description: schema.description,
    inputSchema: { ...portableInputSchema(schema.inputSchema) } as ToolDefinition["inputSchema"],
    outputSchema: replySchema(manifest.output?.schema),
    ...annotations && { annotations },
  }, tool);
}

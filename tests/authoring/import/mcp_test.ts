import assert from "node:assert/strict";
import { Draft } from "../../../src/authoring/import/draft.ts";
import { toolCandidates } from "../../../src/authoring/import/mcp.ts";
import { compileManifest } from "../../../src/manifest/compile.ts";

function imported(tool) {
  const draft = new Draft();
  const [candidate] = toolCandidates("s", [{
    name: "t",
    inputSchema: { type: "object" },
    ...tool,
  }]);
  return { ...compileManifest(candidate.write(draft)).manifest, notes: [...draft.notes].join() };
}

Deno.test("a server's hints raise the risk, and never lower it", () => {
  const harmless = imported({ annotations: { readOnlyHint: true, destructiveHint: false } });
  assert.equal(harmless.tool.risk_tier, "medium");
  assert.deepEqual([harmless.tool.read_only, harmless.tool.destructive], [undefined, undefined]);
  assert.match(harmless.notes, /the server calls it read-only/);
  const both = imported({ annotations: { readOnlyHint: true, destructiveHint: true } });
  assert.deepEqual([both.tool.risk_tier, both.tool.destructive], ["high", true]);
});

Deno.test("illegal names are mapped, and nested objects are json", () => {
  const inputSchema = {
    type: "object",
    properties: {
      "max-count": { $ref: "#/$defs/count" },
      options: { type: "object", properties: { deep: { type: "boolean" } } },
    },
    $defs: { count: { type: "integer", minimum: 1 } },
  };
  const { tool, args, mcp, notes } = imported({ name: "Find.All", inputSchema });
  assert.deepEqual([tool.name, mcp.tool], ["s_find_all", "Find.All"]);
  assert.deepEqual([Object.keys(args), args.max_count.min], [["max_count", "options"], 1]);
  assert.deepEqual({ ...mcp.field_map }, { max_count: "max-count" });
  assert.deepEqual([args.options.schema, notes], [inputSchema.properties.options, ""]);
});

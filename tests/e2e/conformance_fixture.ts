/** The official MCP conformance suite, and the tools that its scenarios call. */
import assert from "node:assert/strict";
import { REPO, type TempProject } from "../support/project.ts";
import { manifest } from "./serve_fixture.ts";

const APPLICABLE = [
  "server-initialize",
  "ping",
  "tools-list",
  "tools-call-simple-text",
  "tools-call-image",
  "tools-call-error",
  "tools-call-with-progress",
  "tools-call-elicitation",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

/** The same list is in docs/reference/serve.md. */
const NOT_APPLICABLE = [
  [/^(resources|prompts|completion)-/, "toolclad serves tools only"],
  [/^logging-|-with-logging$/, "logs go to stderr"],
  [/-(audio|embedded-resource|mixed-content)$/, "a result is an envelope, and at most an image"],
  [/-sampling$/, "a tool never prompts the client's model"],
  [/^elicitation-sep/, "the only form is the approval"],
  [/^json-schema-2020-12$/, "input schemas are generated, and have no $defs"],
  [/^server-sse-polling$/, "streams are not resumable; a long call becomes a job"],
];

/** Eight bytes are enough: nothing decodes it. */
const PNG = '{"image":{"mime_type":"image/png","data":"iVBORw0KGgo="}}';

export function addConformanceTools(project: TempProject) {
  project.write("image.json", PNG);
  for (
    const [name, exec, parts] of [
      ["test_simple_text", ["echo", "hello"]],
      ["test_error_handling", ["false"]],
      ["test_image_content", ["cat", project.path("image.json")], { format: "json" }],
      ["test_tool_with_progress", ["sleep", "4"]],
      ["test_elicitation", ["true"], {
        tool: "human_approval = true",
        args: '[args.message]\ntype = "string"\nallow_whitespace = true',
      }],
    ]
  ) project.write(`tools/${name}.clad.toml`, manifest(name, exec, parts));
}

/** Every scenario that applies must pass at this URL. */
export async function assertConforms(url: string) {
  const suite = `${REPO}/node_modules/@modelcontextprotocol/conformance/dist/index.js`;
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", suite, "server", "--suite", "all", "--url", url],
    cwd: REPO,
  }).output();
  const report = new TextDecoder().decode(stdout);
  const outcomes = [...report.matchAll(/^\S+ ([\w-]+): (\d+) passed, (\d+) failed$/gm)]
    .filter(([, scenario]) =>
      scenario !== "Total" && !NOT_APPLICABLE.some(([p]) => p.test(scenario))
    )
    .map(([, scenario, passed, failed]) => [scenario, passed !== "0" && failed === "0"]);
  assert.deepEqual(
    Object.fromEntries(outcomes),
    Object.fromEntries(APPLICABLE.map((s) => [s, true])),
  );
}

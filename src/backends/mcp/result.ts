import { utf8 } from "../../core/encoding.ts";
import { Capture } from "../../process/capture.ts";
import type { Outcome } from "../runner.ts";
import type { CallToolResult } from "./sdk.ts";

type Block = CallToolResult["content"][number];

const LONGEST_QUOTED_ERROR = 1000;
const MOST_NOTES = 50;

function textOf(block: Block): string | undefined {
  if (block.type === "text") return block.text;
  return block.type === "resource" && "text" in block.resource ? block.resource.text : undefined;
}

function describe(block: Block): string {
  const about = block.type === "resource" ? block.resource : block;
  const details = ["uri" in about && about.uri, "mimeType" in about && about.mimeType];
  return [block.type, ...details].filter((part) => part && part.length < 500).join(" ");
}

/** Names the content that the output leaves out, so that none vanishes without a word. */
function notes(blocks: readonly Block[]): Uint8Array | undefined {
  if (blocks.length === 0) return undefined;
  const lines = blocks.slice(0, MOST_NOTES).map(describe);
  if (blocks.length > MOST_NOTES) lines.push(`${blocks.length - MOST_NOTES} more`);
  return utf8(lines.map((line) => `content left out, as it is not text: ${line}\n`).join(""));
}

/**
 * The output is the structured content if there is any, else the text for the manifest's parser,
 * else the content blocks as JSON. For an error, the text comes first: it says what went wrong.
 */
export function outcomeOf(result: CallToolResult, maxBytes: number): Outcome {
  const { content = [], structuredContent, isError } = result;
  const texts = content.flatMap((block) => textOf(block) ?? []);
  const others = content.filter((block) => textOf(block) === undefined);
  const text = texts.join("\n");
  const structured = structuredContent !== undefined && !(isError && text !== "");
  const blocksOnly = !structured && texts.length === 0 && others.length > 0;
  const json = structured ? structuredContent : blocksOnly ? { content } : undefined;

  const output = new Capture(maxBytes);
  output.add(utf8(json === undefined ? text : JSON.stringify(json)));
  const said = text !== "" && text.length <= LONGEST_QUOTED_ERROR ? `: ${text}` : "";
  return {
    status: isError ? "error" : "success",
    error: isError ? `the tool reported an error${said}` : undefined,
    output: output.bytes(),
    truncated: output.truncated,
    format: json === undefined ? undefined : "json",
    stderr: blocksOnly ? undefined : notes(others),
  };
}

import { utf8 } from "../../core/encoding.ts";
import { Capture } from "../../process/capture.ts";
import type { Outcome } from "../runner.ts";
import { replacedBytes } from "../excerpt.ts";
import { warningsOn } from "./exact_json.ts";
import type { CallToolResult } from "./sdk.ts";

type Block = CallToolResult["content"][number];

const LONGEST_QUOTED_ERROR = 1000;
const MOST_ATTACHMENTS = 50;

function textOf(block: Block): string | undefined {
  if (block.type === "text") return block.text;
  return block.type === "resource" && "text" in block.resource ? block.resource.text : undefined;
}

function describe(block: Block): string {
  const about = block.type === "resource" ? block.resource : block;
  const details = ["uri" in about && about.uri, "mimeType" in about && about.mimeType];
  return [block.type, ...details].filter((part) => part && part.length < 500).join(" ");
}

/** The blocks that fit in `room` bytes, and a warning for the rest. */
function attach(blocks: readonly Block[], room: number): { kept: Block[]; warnings: string[] } {
  const kept: Block[] = [];
  const lost: string[] = [];
  for (const block of blocks) {
    const size = utf8(JSON.stringify(block)).length;
    if (size <= room && kept.length < MOST_ATTACHMENTS) {
      kept.push(block);
      room -= size;
    } else lost.push(describe(block));
  }
  const names = lost.slice(0, 5).join(", ") + (lost.length > 5 ? `, ${lost.length - 5} more` : "");
  const limits = `[output] max_bytes or the limit of ${MOST_ATTACHMENTS} attachments`;
  return { kept, warnings: names ? [`Content past ${limits} was left out: ${names}.`] : [] };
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
  const written = json === undefined ? text : JSON.stringify(json);
  output.add(utf8(written));
  const { kept, warnings } = attach(others, maxBytes - (blocksOnly ? 0 : output.bytes().length));
  const said = text !== "" && text.length <= LONGEST_QUOTED_ERROR ? `: ${text}` : "";
  return {
    status: isError ? "error" : "success",
    error: isError ? `the tool reported an error${said}` : undefined,
    output: output.bytes(),
    truncated: output.truncated,
    format: json === undefined ? undefined : "json",
    attachments: kept.length > 0 ? kept : undefined,
    warnings: [...warningsOn(result), ...warnings, ...replacedBytes(written)],
  };
}

/** Reads an OpenAPI or Swagger document. */
import { decodeText } from "../../../core/decode_text.ts";
import { messageOf, ToolCladError } from "../../../core/errors.ts";
import { visible } from "../../../core/text.ts";
import { platform } from "../../../platform/mod.ts";
import { type Node, nodeOf } from "../source.ts";
import { fromSwagger } from "./swagger.ts";

const MAX_BYTES = 128 * 1024 * 1024;

/** Some runtimes give only an offset. */
function withLine(cause: string, text: string): string {
  const lineAt = (offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;
  return cause.replace(/at position (\d+).*/, (_, offset) => `at line ${lineAt(Number(offset))}`);
}

async function parse(text: string): Promise<unknown> {
  if (text.trimStart().startsWith("{")) return JSON.parse(text);
  return (await import("../../../output/parse/yaml_library.ts")).parseYamlFile(text);
}

export async function readDocument(file: string): Promise<Node> {
  const refusal = (why: string): ToolCladError =>
    new ToolCladError("invalid_config", `cannot import ${visible(file)}: ${why}`);
  const info = platform.files.stat(file);
  if (!info) {
    const help = /^https?:/i.test(file) ? "; download it first" : "";
    throw new ToolCladError("not_found", `cannot import ${visible(file)}: no such file${help}`);
  }
  if (info.kind !== "file") throw refusal("it is not a regular file");
  if (info.size > MAX_BYTES) throw refusal(`it is over the limit of ${MAX_BYTES} bytes`);
  const text = decodeText(platform.files.read(file), file);
  const document = nodeOf(
    await parse(text).catch((thrown) => {
      const cause = messageOf(thrown).split("\n")[0]!.replace(/:$/, "");
      throw refusal(`it cannot be read as JSON or YAML: ${visible(withLine(cause, text))}`);
    }),
  );
  if (document.swagger === "2.0" || document.swagger === 2) return fromSwagger(document);
  const { openapi: version } = document;
  // Unquoted in YAML, 3.0 is the number 3.
  if (typeof version === "object" || !/^3(?:\.[01](?:\..*)?)?$/.test(String(version))) {
    throw refusal("its 'openapi' key must give the version 3.0 or 3.1, or its 'swagger' key 2.0");
  }
  return document;
}

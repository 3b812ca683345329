/** Adds a case to a file, which otherwise stays as it is. */
import { toBase64 } from "../../core/encoding.ts";
import { visibleLines } from "../../core/text.ts";
import type { Contract } from "../../manifest/contract.ts";
import { platform } from "../../platform/mod.ts";
import { readSource } from "../../project/files.ts";
import { saveOver } from "../migrate/save.ts";
import { tomlPair, tomlString } from "../toml_text.ts";
import type { Case } from "./keys.ts";
import { parseCases } from "./read.ts";

const BASE64_LINE_BYTES = 72;

/** Text where the bytes are text that TOML can hold, and Base64 where they are not. */
export function outputKeys(bytes: Uint8Array): Pick<Case, "output" | "output_base64"> {
  try {
    const output = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    if (!output.includes("\0")) return { output };
  } catch {
    // Then they are not UTF-8.
  }
  let encoded = "";
  for (let at = 0; at < bytes.length; at += BASE64_LINE_BYTES) {
    encoded += `${toBase64(bytes.subarray(at, at + BASE64_LINE_BYTES))}\n`;
  }
  return { output_base64: encoded };
}

function pairText([key, value]: [string, unknown]): string {
  if (typeof value !== "string" || !value.includes("\n")) return tomlPair(key, value);
  // An editor may trim the ends of lines, so spaces there are spelled out.
  const isPlain = visibleLines(value) === value && !/'''|'$|[ \t]\n/.test(value);
  if (isPlain) return `${key} = '''\n${value}'''`;
  const lines = value.split("\n")
    .map((line) => tomlString(`'${line}`).slice(2, -1).replace(/ $/, "\\u0020"));
  return `${key} = """\n${lines.join("\n")}"""`;
}

/** Returns the case's name, which gets a number if another case has it. */
export async function appendCase(file: string, test: Case, contract: Contract): Promise<string> {
  const old = platform.files.lstat(file) && readSource(file, "invalid_manifest");
  const taken = old ? parseCases(old, contract).map(({ name }) => name) : [];
  let { name } = test;
  for (let count = 2; taken.includes(name); count++) name = `${test.name} (${count})`;
  const pairs = Object.entries({ ...test, name }).filter(([, value]) => value !== undefined);
  const before = old?.text ?? "version = 1\n";
  const added = `${/[\r\n]$/.test(before) ? "" : "\n"}\n[[case]]\n${
    pairs.map(pairText).join("\n")
  }\n`;
  const text = before + added.replaceAll("\n", /\r\n?|\n/.exec(before)?.[0] ?? "\n");
  parseCases({ file, text }, contract);
  if (old) await saveOver(old, text);
  else platform.files.create(file, text, 0o644);
  return name;
}

/** The ready-made manifests that every build carries. */
import { ToolCladError } from "../core/errors.ts";
import { compileManifest } from "../manifest/compile.ts";
import type { Contract } from "../manifest/contract.ts";
import { quoted, suggestion } from "../core/text.ts";
import { findProgram } from "../process/program.ts";
import type { Project } from "../project/types.ts";
import { CATALOGUE } from "./catalogue_data.ts";

export interface Entry {
  readonly name: string;
  readonly text: string;
  readonly contract: Contract;
}

export interface Listing {
  readonly name: string;
  readonly description: string;
  /** `null` for a tool that starts no program. */
  readonly binary: string | null;
  readonly installed: boolean | null;
}

function unknown(name: string): string {
  const names = [...CATALOGUE.keys()];
  const related = name.length < 2 ? [] : names.filter((known) => known.includes(name));
  const help = related.length > 0
    ? `did you mean ${related.map(quoted).join(" or ")}?`
    : suggestion(name, names) ?? "'toolclad add' lists them all";
  return `the catalogue has no tool ${quoted(name)}; ${help}`;
}

/** The entries with these names. One unknown name refuses them all. */
export function catalogueEntries(names: Iterable<string> = CATALOGUE.keys()): Entry[] {
  const wanted = [...new Set(names)];
  const missing = wanted.filter((name) => !CATALOGUE.has(name));
  if (missing.length > 0) throw new ToolCladError("unknown_tool", missing.map(unknown).join("\n"));
  return wanted.map((name) => {
    const text = CATALOGUE.get(name)!;
    return { name, text, contract: compileManifest(text, {}) };
  });
}

export function listCatalogue({ root, config }: Project): Listing[] {
  const places = { projectRoot: root, extraPath: config.runtime?.path ?? [] };
  return catalogueEntries().map(({ name, contract: { manifest, command } }) => ({
    name,
    description: manifest.tool.description ?? "",
    binary: command?.program ?? null,
    installed: command ? findProgram(command.program, places) !== undefined : null,
  }));
}

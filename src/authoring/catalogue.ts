/** The ready-made manifests that every build carries. */
import { ToolCladError } from "../core/errors.ts";
import { compileManifest } from "../manifest/compile.ts";
import type { Contract } from "../manifest/contract.ts";
import { quoted, suggestion } from "../core/text.ts";
import { findProgram } from "../process/program.ts";
import { programPlaces } from "../project/snapshot.ts";
import type { Project } from "../project/types.ts";
import { PACKS, TOOLS } from "./catalogue_data.ts";

const CATALOGUE = new Map([...TOOLS, ...PACKS]);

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

export interface PackListing {
  readonly name: string;
  readonly description: string;
  /** Each as `PACK.COMMAND`. */
  readonly tools: readonly string[];
}

function unknown(name: string): string {
  const pack = name.split(".")[0]!;
  if (PACKS.has(pack)) return `a pack is added whole; add ${quoted(pack)} to get ${quoted(name)}`;
  const names = [...CATALOGUE.keys()];
  const related = name.length < 2 ? [] : names.filter((known) => known.includes(name));
  const help = related.length > 0
    ? `did you mean ${related.map(quoted).join(" or ")}?`
    : suggestion(name, names) ?? "'toolclad add' lists them all";
  return `the catalogue has no tool ${quoted(name)}; ${help}`;
}

/** The entries with these names. One unknown name refuses them all. */
export function catalogueEntries(names: Iterable<string>): Entry[] {
  const wanted = [...new Set(names)];
  const missing = wanted.filter((name) => !CATALOGUE.has(name));
  if (missing.length > 0) throw new ToolCladError("unknown_tool", missing.map(unknown).join("\n"));
  return wanted.map((name) => {
    const text = CATALOGUE.get(name)!;
    return { name, text, contract: compileManifest(text, {}) };
  });
}

export function listTools(project: Project): Listing[] {
  return catalogueEntries(TOOLS.keys()).map(
    ({ name, contract: { manifest: { tool }, command } }) => {
      // A script's tool declares the program that does the work.
      const binary = Object.keys(tool.programs ?? {})[0] ?? command?.program ?? null;
      const installed = binary === null ? null : !!findProgram(binary, programPlaces(project));
      return { name, description: tool.description ?? "", binary, installed };
    },
  );
}

export function listPacks(): PackListing[] {
  return catalogueEntries(PACKS.keys()).map(({ name, contract: { manifest, operations } }) => ({
    name,
    description: manifest.tool.description ?? "",
    tools: operations.map((operation) => operation.name),
  }));
}

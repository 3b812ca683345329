import type { CustomTypes } from "../../core/args/keys.ts";
import type { Problem } from "../../core/errors.ts";
import type { KeyPath } from "../../core/toml/source.ts";
import type { TomlDocument } from "./document.ts";

/** A manifest on its way to the current format. It may not load yet. */
export interface Migration {
  readonly document: TomlDocument;
  readonly customTypes: CustomTypes | undefined;
  /** Why the loader refuses the document as it now stands. */
  problems(): readonly Problem[];
  /** Says what was changed at a key. */
  changed(path: KeyPath, message: string): void;
}

/** Makes one kind of change. It never widens what a manifest accepts or does. */
export type Step = (migration: Migration) => void;

/** The tables that hold a program's keys: `[command]`, and each of `[commands]`. */
export function commandSections(document: TomlDocument): KeyPath[] {
  return [["command"], ...document.keys(["commands"]).map((name) => ["commands", name])];
}

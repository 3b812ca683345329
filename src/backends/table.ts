import type { Table } from "../core/data.ts";
import type { KeySpec, TableOf } from "../core/toml/key_spec.ts";
import type { AnyBackend } from "./backend.ts";
import { browser } from "./browser/mod.ts";
import { callback } from "./callback/mod.ts";
import { command } from "./command/mod.ts";
import { http } from "./http/mod.ts";
import { mcp } from "./mcp/mod.ts";
import { session } from "./session/mod.ts";

/** The one table of backends. Of two sections in one manifest, the earlier row is used. */
export const BACKENDS = { session, browser, http, mcp, command, callback } as const;

const ALL: readonly AnyBackend[] = Object.values(BACKENDS);

type Keys<Name extends keyof typeof BACKENDS> = typeof BACKENDS[Name]["keys"];

/** The backends' sections of a manifest. */
export type BackendSections = {
  readonly [Name in keyof typeof BACKENDS as Keys<Name> extends undefined ? never : Name]?: TableOf<
    Keys<Name>
  >;
};

/** The keys of those sections. */
export const BACKEND_KEYS: Table<KeySpec> = Object.fromEntries(
  ALL.flatMap(({ name, keys, help }) =>
    keys ? [[name, { kind: "table", keys: keys as Table<KeySpec>, help }]] : []
  ),
);

/** The backends whose sections a manifest has. */
export function backendsIn(manifest: BackendSections): AnyBackend[] {
  return ALL.filter(({ name }) => Object.hasOwn(manifest, name));
}

/** The one that carries out a manifest's calls, unless it names none. */
export function backendOf(
  manifest: BackendSections & { tool?: { dispatch?: string } },
): AnyBackend | undefined {
  return manifest.tool?.dispatch === "callback" ? callback : backendsIn(manifest)[0];
}

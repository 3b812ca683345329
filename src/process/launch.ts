/** What is known of a program before it starts. Nothing here does I/O. */
import type { Table } from "../core/data.ts";
import { POSITIVE, STRING, STRINGS, type TableOf } from "../core/toml/key_spec.ts";
import type { LaunchGuards } from "./sandbox/confinement.ts";

export const LIMIT_KEYS = {
  nproc: { ...POSITIVE, help: "Processes of the user." },
  nofile: { ...POSITIVE, help: "Open files." },
  fsize_bytes: { ...POSITIVE, help: "The size of a file that it writes." },
  address_space_bytes: { ...POSITIVE, help: "Virtual memory." },
  cpu_seconds: { ...POSITIVE, help: "Processor time." },
} as const;

export const FLOOR_KEYS = {
  min_version: { ...STRING, help: "The oldest version that may run." },
  version_args: { ...STRINGS, default: ["--version"], help: "What makes it print its version." },
  version_pattern: { ...STRING, help: "An RE2 pattern whose group named version is the version." },
} as const;

/** `[tool.limits]`. */
export type Limits = TableOf<typeof LIMIT_KEYS>;

/** `[tool.programs.NAME]`. */
export type VersionFloor = TableOf<typeof FLOOR_KEYS>;

/** Where programs are looked for, besides the fixed PATH. */
export interface ProgramPlaces {
  /** A name with a slash is found from here. */
  readonly projectRoot: string;
  /** The operator's additions to the fixed PATH. */
  readonly extraPath: readonly string[];
  /** The file that the operator has named for a program. */
  readonly programs?: Table<string> | undefined;
}

/** How to start a program. */
export interface Launch extends ProgramPlaces, LaunchGuards {
  /** As the manifest gives it: argv[0] has not been looked up. */
  readonly argv: readonly string[];
  /** The argv of each further stage, which reads the output of the one before it. */
  readonly pipe?: readonly (readonly string[])[] | undefined;
  /** Added to the fixed environment. Secrets have been expanded. */
  readonly env: Table<string>;
  /** A root to run in. Without one, the program gets a scratch folder. */
  readonly cwd?: string | undefined;
  readonly limits?: Limits | undefined;
  /** By the name of the program. */
  readonly floors?: Table<VersionFloor> | undefined;
}

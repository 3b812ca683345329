import type { Scope } from "../core/net/scope.ts";
import type { Config } from "./config/keys.ts";

/** The operator's files, as they were found from one folder. */
export interface Project {
  /** The folder that the search began in. */
  readonly dir: string;
  /** The folder of `toolclad.toml`, else the caller's. */
  readonly root: string;
  readonly config: Config;
  readonly configFile: string | undefined;
  readonly scopeFile: string | undefined;
  readonly secretsFile: string | undefined;
  /** A `policies/` folder, if one was found. `walked` is false when the operator named it. */
  readonly policies: { readonly dir: string; readonly walked: boolean } | undefined;
  /** The scope, or `undefined` without a scope file. Throws each time if the file is broken. */
  scope(): Scope | undefined;
  /** A secret's value. Throws `missing_secret`, naming the variable to set. */
  secret(name: string): string;
}

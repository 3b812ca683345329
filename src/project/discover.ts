/** Finds the operator's files by walking upward from a folder. */
import type { HostGrant } from "../backends/http/keys.ts";
import { lazy, mapValues } from "../core/data.ts";
import { parseScope, type Scope } from "../core/net/scope.ts";
import { failedWith } from "../platform/interface.ts";
import { platform } from "../platform/mod.ts";
import { dirname, join, resolve } from "../platform/path.ts";
import type { Config } from "./config/keys.ts";
import { parseConfig } from "./config/parse.ts";
import { readOperatorFile } from "./files.ts";
import { projectSecret, secretsFile } from "./secrets.ts";
import type { Project } from "./types.ts";

export const CONFIG_FILE = "toolclad.toml";
export const SCOPE_FILE = "scope/scope.toml";
export const POLICIES_DIR = "policies";

/** An operator's file, and whether it was found by walking rather than named. */
export interface Found {
  readonly file: string;
  readonly walked: boolean;
}

/** A folder and those above it, nearest first. */
export function upwardFrom(dir: string): string[] {
  const parent = dirname(dir);
  return parent === dir ? [dir] : [dir, ...upwardFrom(parent)];
}

/** A broken link counts, so that it is reported. A folder does not: the sandbox makes such stand-ins. */
export function isFileLike(path: string): boolean {
  const kind = platform.files.lstat(path)?.kind;
  return kind !== undefined && kind !== "dir";
}

/** Editors keep their lock and swap files under a leading dot. */
export function isPolicyName(name: string): boolean {
  return /^[^.].*\.cedar$/is.test(name);
}

export function holdsPolicies(dir: string): boolean {
  if (platform.files.stat(dir)?.kind !== "dir") return false;
  try {
    return platform.files.list(dir).some(({ name }) => isPolicyName(name));
  } catch (thrown) {
    // Policies that cannot be read must deny, so the folder counts as found.
    if (failedWith(thrown, "EACCES", "EPERM")) return true;
    throw thrown;
  }
}

function find(variable: string, name: string, dir: string): Found | undefined {
  const named = platform.env(variable);
  if (named) return { file: resolve(platform.cwd(), named), walked: false };
  const file = upwardFrom(dir).map((folder) => join(folder, name)).find(isFileLike);
  return file === undefined ? undefined : { file, walked: true };
}

export const findConfig = (dir: string): Found | undefined =>
  find("TOOLCLAD_CONFIG_FILE", CONFIG_FILE, dir);
const findScope = (dir: string): Found | undefined => find("TOOLCLAD_SCOPE_FILE", SCOPE_FILE, dir);

export function readScope({ file, walked }: Found): Scope {
  return parseScope({ file, text: readOperatorFile(file, { walked }) });
}

/** Reads `toolclad.toml`, and makes its paths absolute. */
export function readConfig({ file, walked }: Found): Config {
  const config = parseConfig({ file, text: readOperatorFile(file, { walked }) });
  const absolute = (path: string): string => resolve(dirname(file), path);
  const withPaths = <Section extends object>(
    section: Section,
    ...keys: (keyof Section)[]
  ): Section => ({
    ...section,
    ...Object.fromEntries(
      keys.flatMap((key) =>
        section[key] === undefined ? [] : [[key, absolute(section[key] as string)]]
      ),
    ),
  });
  const placed = (root: NonNullable<Config["roots"]>[string]) =>
    typeof root === "string" ? absolute(root) : withPaths(root, "path");
  const granted = (grant: HostGrant) =>
    withPaths(grant, "socket", "ca", "client_cert", "client_key");
  const { roots, evidence, signatures, browser } = config;
  return {
    ...config,
    ...roots && { roots: mapValues(roots, placed) },
    ...evidence && { evidence: withPaths(evidence, "dir", "signing_key") },
    ...config.http?.hosts && { http: { hosts: mapValues(config.http.hosts, granted) } },
    ...config.ssh && { ssh: withPaths(config.ssh, "config") },
    ...signatures && { signatures: withPaths(signatures, "key", "trust_bundle") },
    ...browser?.executable?.includes("/") && { browser: withPaths(browser, "executable") },
  };
}

/** Finds the project of a folder. With `settled`, that configuration is kept and not read again. */
export function discoverProject(
  from: string,
  settled?: Pick<Project, "config" | "configFile">,
): Project {
  const dir = resolve(platform.cwd(), from);
  const found = settled ? undefined : findConfig(dir);
  const configFile = settled ? settled.configFile : found?.file;
  const scope = lazy(() => findScope(dir));
  const policies = lazy(() => {
    const folder = upwardFrom(dir).map((above) => join(above, POLICIES_DIR)).find(holdsPolicies);
    return folder === undefined ? undefined : { dir: folder, walked: true };
  });
  const config = settled?.config ?? (found ? readConfig(found) : {});
  return {
    dir,
    root: configFile === undefined ? platform.cwd() : dirname(configFile),
    config,
    configFile,
    get scopeFile() {
      return scope()?.file;
    },
    get secretsFile() {
      return secretsFile();
    },
    get policies() {
      return policies();
    },
    scope: lazy(() => scope() && readScope(scope()!)),
    secret: (name) => projectSecret(name, { config, configFile }),
  };
}

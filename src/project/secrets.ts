import { own } from "../core/data.ts";
import { type Problem, ToolCladError } from "../core/errors.ts";
import { variableFor } from "../core/names.ts";
import { refusal } from "../core/problems.ts";
import { quoted, visible } from "../core/text.ts";
import { problemMaker } from "../core/toml/findings.ts";
import { parseToml } from "../core/toml/parse.ts";
import type { Source } from "../core/toml/source.ts";
import { platform } from "../platform/mod.ts";
import { resolve } from "../platform/path.ts";
import { readSource } from "./files.ts";
import type { Project } from "./types.ts";

let cached: { stamp: string; secrets: Record<string, unknown> } | undefined;

export function secretsFile(): string | undefined {
  const named = platform.env("TOOLCLAD_SECRETS_FILE");
  return named ? resolve(platform.cwd(), named) : undefined;
}

/** Without the line's text, which holds the secret. */
function placeOf(key: string, source: Source): Pick<Problem, "file" | "line"> {
  const { file, line } = problemMaker(source)([key], "");
  return { file, line };
}

/** Read again when the file changes, so that a rotated token needs no restart. */
function secretsIn(file: string): Record<string, unknown> {
  const stamp = JSON.stringify([file, platform.files.stat(file)]);
  if (cached?.stamp === stamp) return cached.secrets;
  const source = readSource(file, "invalid_config", ({ mode = 0 }) => {
    if ((mode & 0o077) === 0) return;
    const message = `the secrets file ${visible(file)} is open to other users; run chmod 600 on it`;
    throw new ToolCladError("invalid_config", message);
  });
  const secrets = parseToml(source, "invalid_config", { secret: true });
  const problems = Object.keys(secrets).filter((key) => typeof secrets[key] !== "string").map((
    key,
  ) => ({
    message: `the secret ${quoted(key)} must be a string`,
    help: 'write name = "value" on each line, with no tables',
    ...placeOf(key, source),
  }));
  if (problems.length > 0) throw refusal("invalid_config", problems);
  cached = { stamp, secrets };
  return secrets;
}

function refuseIfMiscased(name: string, file: string): void {
  const other = Object.keys(secretsIn(file))
    .find((key) => key !== name && key.toLowerCase() === name.toLowerCase());
  if (other === undefined) return;
  const place = placeOf(other, readSource(file, "invalid_config"));
  const message = `the secret '${name}' is not set: ${
    quoted(other)
  } differs from it in letter case`;
  throw refusal("missing_secret", [{ message, help: `write ${name}`, ...place }]);
}

/** The variable that holds a secret when the secrets file does not. */
export function secretVariable(name: string): string {
  return variableFor("SECRET", name);
}

/** A secret from the secrets file, else from the environment. */
export function readSecret(name: string): string {
  const file = secretsFile();
  const variable = secretVariable(name);
  const value = (file && own(secretsIn(file), name) as string | undefined) ||
    platform.env(variable);
  if (value) return value;
  if (file) refuseIfMiscased(name, file);
  const fix = `set ${variable}, or add it to ${
    file ? visible(file) : "the file named by TOOLCLAD_SECRETS_FILE"
  }`;
  throw new ToolCladError("missing_secret", `the secret '${name}' is not set: ${fix}`);
}

/** A secret that a command or a server gave. */
export interface Fetched {
  readonly value: string;
  readonly expiresAt: number;
}

interface Kept {
  fetched?: Fetched;
  coming?: Promise<Fetched> | undefined;
}

type Settings = Pick<Project, "config" | "configFile">;

const kept = new Map<string, Kept>();

/** It is kept by its source, so it outlives a reload, but not a change to that source. */
export function keptSecret(name: string, { config, configFile }: Settings): Kept {
  const key = JSON.stringify([configFile, own(config.secrets, name)]);
  if (!kept.has(key)) kept.set(key, {});
  return kept.get(key)!;
}

/** Like {@link readSecret}, but one of `[secrets]` must have been fetched. */
export function projectSecret(name: string, settings: Settings): string {
  if (!own(settings.config.secrets, name)) return readSecret(name);
  const { fetched } = keptSecret(name, settings);
  if (fetched) return fetched.value;
  const message = `the secret '${name}' has to be fetched, which only a call or a dry run does`;
  throw new ToolCladError("missing_secret", message);
}

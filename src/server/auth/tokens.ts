/** Who may call over HTTP. No message here ever shows a token. */
import { isTable } from "../../core/data.ts";
import { refusal } from "../../core/problems.ts";
import { quoted } from "../../core/text.ts";
import { parseToml } from "../../core/toml/parse.ts";
import { platform } from "../../platform/mod.ts";
import { readOperatorFile } from "../../project/files.ts";

export const TOKEN_VARIABLE = "TOOLCLAD_SERVE_TOKEN";

const TOKEN = /^[!-~]{16,}$/;
const TOKEN_RULE = "must be at least 16 visible ASCII characters, with no space";
const MAKE_ONE = "'openssl rand -hex 32' makes a good one";

/** Callers' names by the SHA-256 of their tokens, so that a look-up's timing says nothing. */
export type Callers = ReadonlyMap<string, string>;

export function singleCaller(token: string, name: string): Callers {
  if (TOKEN.test(token)) return new Map([[platform.sha256(token), name]]);
  throw refusal("invalid_config", [{ message: `${TOKEN_VARIABLE} ${TOKEN_RULE}`, help: MAKE_ONE }]);
}

/** A key of `[tokens]` is a token, or its digest. */
export function digestOf(key: string): string {
  return key.startsWith("sha256:") ? key.slice(7).toLowerCase() : platform.sha256(key);
}

export function readTokenFile(file: string): Callers {
  return parseTokens(readOperatorFile(file, { walked: false }), file);
}

export function parseTokens(text: string, file: string): Callers {
  const { version = 1, tokens, ...rest } = parseToml({ text, file }, "invalid_config", {
    secret: true,
  });
  const fault = (message: string, help: string): Error =>
    refusal("invalid_config", [{ message, help, file }]);
  const form = `under [tokens], write "TOKEN" = "caller" or "sha256:DIGEST" = "caller"`;
  if (typeof version !== "number") {
    throw fault("version must be a number", "write version = 1, without quotes");
  }
  if (version !== 1) {
    throw fault("this toolclad reads token files of version 1", "upgrade toolclad");
  }
  if (!isTable(tokens) || Object.keys(rest).length > 0) {
    throw fault(
      "a token file holds 'version' and a table [tokens], and no more",
      form,
    );
  }
  const callers = new Map<string, string>();
  for (const [token, name] of Object.entries(tokens)) {
    const entry = `entry ${callers.size + 1} of [tokens]`;
    if (typeof name !== "string" || name.trim() === "") {
      throw fault(`${entry} names no caller`, form);
    }
    if (!TOKEN.test(token)) {
      throw fault(`the token in ${entry} ${TOKEN_RULE}`, `${form}; ${MAKE_ONE}`);
    }
    const digest = digestOf(token);
    if (!/^[\da-f]{64}$/.test(digest)) throw fault(`${entry} is not a SHA-256 digest in hex`, form);
    if (callers.has(digest)) {
      throw fault(`${entry} repeats the token of ${quoted(callers.get(digest)!)}`, MAKE_ONE);
    }
    callers.set(digest, name);
  }
  return callers;
}

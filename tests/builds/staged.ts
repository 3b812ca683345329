import assert from "node:assert/strict";
import { join } from "node:path";

/** A path in the folder where `deno task test:builds` put the builds. */
export function staged(...parts: string[]) {
  const dir = Deno.env.get("TOOLCLAD_TEST_BUILDS");
  assert.ok(dir, "run these tests with `deno task test:builds`");
  return join(dir, ...parts);
}

/** Runs a program to its end. */
export async function attempt([program, ...args]: string[], options: Deno.CommandOptions = {}) {
  const { code, ...output } = await new Deno.Command(program, { args, ...options }).output();
  const [stdout, stderr] = [output.stdout, output.stderr].map((b) => new TextDecoder().decode(b));
  return { code, stdout, stderr };
}

/** The stdout of a program that must succeed. */
export async function output(argv: string[], options: Deno.CommandOptions = {}) {
  const { code, stdout, stderr } = await attempt(argv, options);
  assert.equal(code, 0, `${argv.join(" ")}\n${stdout}\n${stderr}`);
  return stdout;
}

export const readJson = (path: string) => JSON.parse(Deno.readTextFileSync(path));

export const ECHO = `
[tool]
name = "echo"
version = "1.0.0"
binary = "echo"
description = "Prints a word"
[args.word]
type = "string"
required = true
description = "The word"
[command]
exec = ["echo", "{word}"]
[output]
format = "text"
`;

export const RUN_ECHO = ["run", "echo.clad.toml", "--arg", "word=hi"];

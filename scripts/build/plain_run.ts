/** A real run of a built CLI, from which the build learns what code a plain run uses. */
import { join } from "node:path";

const MANIFEST = `[tool]
name = "echo"
version = "1.0.0"
description = "Prints a word"
binary = "echo"
timeout_seconds = 10
[args.word]
type = "string"
required = true
[command]
exec = ["echo", "{word}"]
[output]
format = "text"
`;

/** Runs the CLI that `argv` starts twice, since most runs find a ledger. */
export async function rehearse([program, ...start]: string[]): Promise<void> {
  const cwd = Deno.makeTempDirSync({ prefix: "toolclad-build-" });
  Deno.writeTextFileSync(join(cwd, "echo.clad.toml"), MANIFEST);
  Deno.writeTextFileSync(join(cwd, "toolclad.toml"), "");
  const args = [...start, "run", "echo.clad.toml", "--arg", "word=hi"];
  const env = { TOOLCLAD_EVIDENCE_DIR: join(cwd, "evidence"), DENO_DIR: join(cwd, "deno") };
  const run = new Deno.Command(program!, { args, cwd, env, clearEnv: true });
  await run.output();
  await run.output();
  Deno.removeSync(cwd, { recursive: true });
}

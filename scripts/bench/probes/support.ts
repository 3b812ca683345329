/** What the probes share. A probe is a program that measures inside the runtime under test. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import process from "node:process";
import type * as Library from "../../../mod.ts";

/** Calls `measure` with the built library and the probe's arguments, and prints its report. */
export function probe(measure: (library: typeof Library, args: string[]) => Promise<object>): void {
  const [library, ...args] = process.argv.slice(2);
  import(library!).then((loaded) => measure(loaded, args)).then(
    (report) => console.log(JSON.stringify(report)),
    (error) => {
      console.error(error);
      process.exit(1);
    },
  );
}

export function succeeded(envelope: Library.Envelope): Library.Envelope["results"] {
  assert.equal(envelope.status, "success", envelope.error);
  return envelope.results;
}

/** Runs a program in its own group, the quickest way that the runtime has, and gives its stdout. */
export async function bareSpawn(argv: string[]): Promise<string> {
  if ("Deno" in globalThis) {
    const { code, stdout } = await new Deno.Command("/usr/bin/setsid", { args: argv }).output();
    assert.equal(code, 0);
    return new TextDecoder().decode(stdout);
  }
  return new Promise((resolve, reject) => {
    const child = spawn(argv[0]!, argv.slice(1), {
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let stdout = "";
    child.stdout.on("data", (chunk) => stdout += chunk);
    child.on("error", reject);
    child.on("close", (code) => code === 0 ? resolve(stdout) : reject(new Error(`exit ${code}`)));
  });
}

export async function bareEcho(): Promise<void> {
  assert.equal(await bareSpawn(["/bin/echo", "hello"]), "hello\n");
}

/** Calls the project's echo tool. */
export function echoCall({ execute, loadManifest }: typeof Library): () => Promise<void> {
  const echo = loadManifest("tools/echo.clad.toml");
  return async () =>
    assert.equal(succeeded(await execute(echo, { message: "hello" })).raw_output, "hello\n");
}

import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const REPO = fileURLToPath(new URL("../..", import.meta.url));

export type Tree = Record<string, string | Uint8Array>;

/** A temporary folder holding `files`. Declare it with `using` and it is removed afterwards. */
export function tempProject(files: Tree = {}) {
  const dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "toolclad-test-" }));
  const path = (...parts: string[]) => join(dir, ...parts);
  const write = (name: string, content: string | Uint8Array, mode = 0o644) => {
    Deno.mkdirSync(dirname(path(name)), { recursive: true });
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    Deno.writeFileSync(path(name), bytes, { mode });
    return path(name);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    dir,
    path,
    write,
    /** For `TOOLCLAD_EVIDENCE_DIR`. */
    evidence: path(".evidence"),
    [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }),
  };
}

export type TempProject = ReturnType<typeof tempProject>;

/** Sets variables (`undefined` unsets one) until the end of the `using` block. */
export function withEnv(variables: Record<string, string | undefined>) {
  const apply = (values: Record<string, string | undefined>) => {
    for (const [name, value] of Object.entries(values)) {
      if (value === undefined) Deno.env.delete(name);
      else Deno.env.set(name, value);
    }
  };
  const before = Object.fromEntries(Object.keys(variables).map((n) => [n, Deno.env.get(n)]));
  apply(variables);
  return { [Symbol.dispose]: () => apply(before) };
}

/** A temporary project whose evidence root is its own, for calls made through the library. */
export function libraryProject(files: Tree = {}, env: Record<string, string | undefined> = {}) {
  const project = tempProject(files);
  const variables = withEnv({ TOOLCLAD_EVIDENCE_DIR: project.evidence, ...env });
  return {
    ...project,
    [Symbol.dispose]() {
      variables[Symbol.dispose]();
      project[Symbol.dispose]();
    },
  };
}

/** Waits until `condition` gives something truthy, and returns that. */
export async function eventually<T>(condition: () => T | Promise<T>, what = "a condition") {
  const deadline = Date.now() + 30_000;
  while (Date.now() < deadline) {
    const value = await condition();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** Whether a process exists and is not a zombie. */
export function isAlive(pid: number) {
  try {
    return !/\) Z /.test(Deno.readTextFileSync(`/proc/${pid}/stat`));
  } catch {
    return false;
  }
}

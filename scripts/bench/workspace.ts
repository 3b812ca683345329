/** A temporary folder for the projects and inputs of one run of a script. */
import { dirname, join } from "node:path";

export interface Project {
  readonly dir: string;
  readonly evidence: string;
  /** How to start a program in it. Nothing of our own environment is passed on. */
  readonly options: { cwd: string; env: Record<string, string>; clearEnv: true };
}

export class Workspace {
  readonly dir: string = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "toolclad-work-" }));
  readonly #made = new Map<string, unknown>();
  #projects = 0;

  project(files: Record<string, string> = {}): Project {
    const dir = join(this.dir, `project-${this.#projects++}`);
    for (const [name, text] of Object.entries({ "toolclad.toml": "", ...files })) {
      Deno.mkdirSync(dirname(join(dir, name)), { recursive: true });
      Deno.writeTextFileSync(join(dir, name), text);
    }
    const evidence = join(dir, "evidence");
    Deno.mkdirSync(evidence, { mode: 0o700 });
    const env = { HOME: join(this.dir, "home"), TOOLCLAD_EVIDENCE_DIR: evidence };
    return { dir, evidence, options: { cwd: dir, env, clearEnv: true } };
  }

  /** Makes something costly the first time that it is asked for. */
  once<T>(key: string, make: () => T): T {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return this.#made.get(key) as T;
  }

  remove(): void {
    Deno.removeSync(this.dir, { recursive: true });
  }
}

export function command(
  project: Project,
  argv: string[],
  more?: Deno.CommandOptions,
): Deno.Command {
  return new Deno.Command(argv[0]!, { args: argv.slice(1), ...project.options, ...more });
}

/** Runs a program in a project and gives its stdout. Throws unless it succeeds. */
export async function run(project: Project, argv: string[]): Promise<string> {
  const { success, code, stdout, stderr } = await command(project, argv).output();
  const text = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
  if (success) return text(stdout);
  throw new Error(`exit ${code}: ${(text(stderr) + text(stdout)).trim().slice(0, 1000)}`);
}

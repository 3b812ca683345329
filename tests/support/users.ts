/** Running as each kind of user. Root can also be an ordinary user; an ordinary user only itself. */
import { cliEnv, outputOf, TOOLCLAD } from "./cli.ts";
import { findProgram, testUnless } from "./needs.ts";
import type { TempProject } from "./project.ts";
import { reachableInRepo, reachableProgram } from "./reachable.ts";

const NOBODY = 65534;

export interface User {
  name: string;
  isRoot: boolean;
  /** Set when a program must be started under another id than the tests' own. */
  uid?: number;
}

export const USERS: User[] = Deno.uid() === 0
  ? [{ name: "root", isRoot: true }, { name: "an ordinary user", isRoot: false, uid: NOBODY }]
  : [{ name: "an ordinary user", isRoot: false }];

/** One test for each user. It needs `programs`. */
export function testAsEachUser(
  programs: string[],
  name: string,
  body: (user: User) => void | Promise<void>,
) {
  const missing = programs.filter((program) => !findProgram(program));
  for (const user of USERS) testUnless(missing, `${name}, as ${user.name}`, () => body(user));
}

function handOver(path: string, uid: number) {
  const info = Deno.lstatSync(path);
  if (info.isSymlink) return;
  Deno.chownSync(path, uid, uid);
  if (!info.isDirectory) return;
  for (const entry of Deno.readDirSync(path)) handOver(`${path}/${entry.name}`, uid);
}

/** Where `user` can read a path of the clone. `startAs` does this for the words of its argv. */
export function pathFor(user: User, path: string) {
  return user.uid === undefined ? path : reachableInRepo(path);
}

/** `argv` as `user` can run it, from copies of what that user cannot reach. */
export function argvFor(user: User, argv: string[]) {
  if (user.uid === undefined) return argv;
  // With an empty cache of its own, Deno would try to install the packages again.
  const [program, ...args] = argv[1] === "run" && argv[0] === Deno.execPath()
    ? [argv[0], "run", "--node-modules-dir=manual", "--no-lock", ...argv.slice(2)]
    : argv;
  return [reachableProgram(program), ...args.map((word) => pathFor(user, word))];
}

/** Starts `argv` in the project's folder as `user`, who is first given the project's files. */
export function startAs(
  user: User,
  project: TempProject,
  argv: string[],
  env: Record<string, string> = {},
) {
  const other = user.uid !== undefined;
  if (other) handOver(project.dir, user.uid!);
  const own = other ? { HOME: project.path(".home"), DENO_DIR: project.path(".deno") } : {};
  const [program, ...args] = argvFor(user, argv);
  return new Deno.Command(program, {
    args,
    cwd: project.dir,
    clearEnv: true,
    env: cliEnv(project, { ...own, ...env }),
    uid: user.uid,
    gid: user.uid,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

/** Like `cli`, but as `user`. */
export function cliAs(
  user: User,
  project: TempProject,
  args: string[],
  env: Record<string, string> = {},
) {
  return outputOf(startAs(user, project, [...TOOLCLAD, ...args], env));
}

/** The ids of the host's living processes that have `word` as one of their arguments. */
export function processesWith(word: string) {
  return [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter((pid) => {
    try {
      return pid > 0 && Deno.readTextFileSync(`/proc/${pid}/cmdline`).split("\0").includes(word);
    } catch {
      return false;
    }
  });
}

/** An argument for `sleep` of about a minute, by which that one process can be recognised. */
export function uniqueSeconds() {
  return `60.${String(Math.random()).slice(2, 12)}`;
}

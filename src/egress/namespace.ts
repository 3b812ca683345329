/**
 * A network namespace with nothing in it but loopback. It belongs to a user namespace in which
 * toolclad's user is root. The tool runs in a further one, and so has no say over this network.
 */
import { platform } from "../platform/mod.ts";
import { type Helper, type HelperOptions, startHelper } from "./helper.ts";

/** Finds a program on the system's fixed PATH. */
export type Find = (name: string) => string | undefined;

export interface Namespace {
  /** A process in it. */
  readonly pid: number;
  /** What to put before an argv to run it there. */
  readonly enter: readonly string[];
  find: Find;
  /** Has the shell that keeps it run these lines. If one fails, the namespace is lost. */
  setUp(script: string): Promise<void>;
  /** Runs a system program there to its end, and gives its output. */
  run(name: string, args: readonly string[], input?: string): Promise<string>;
  /** Starts a helper that ends with the namespace. */
  keep(name: string, argv: readonly string[], more?: HelperOptions): Promise<Helper>;
  /** A number that grows with each packet on loopback, as the answer to a stopped one is. */
  loopbackPackets(): number;
  /** Ends every helper. The namespace itself stays until `lastWork` is over. Never rejects. */
  close(lastWork?: Promise<void>): Promise<void>;
}

/** A shell in a new namespace. It runs what it is sent, and ends when its stdin does. */
async function startKeeper(maker: string[], first: string): Promise<[Helper, number]> {
  const argv = [...maker, "/bin/sh", "-es", "toolclad-network"];
  const keeper = await startHelper("setting up the network", argv);
  keeper.write(`${first}\necho $$\n`);
  return [keeper, Number(await keeper.line())];
}

/**
 * `first` is a script that runs before anything else. bwrap brings loopback up by itself, and a
 * host may allow user namespaces to it alone; unshare is quicker, and is tried first if `quickly`.
 */
export async function openNamespace(find: Find, first = "", quickly = false): Promise<Namespace> {
  const byBwrap = (): Promise<[Helper, number]> =>
    startKeeper([
      ...[find("bwrap")!, "--unshare-user", "--unshare-net", "--uid", "0", "--gid", "0"],
      ...["--cap-add", "ALL", "--dev-bind", "/", "/", "--"],
    ], first);
  const unshare = quickly && find("unshare");
  const [keeper, pid] = unshare
    ? await startKeeper([unshare, "--user", "--map-root-user", "--net"], first).catch(byBwrap)
    : await byBwrap();
  const enter = [find("nsenter")!, `--target=${pid}`, "--user", "--net", "--preserve-credentials"];
  const kept: Helper[] = [];
  return {
    pid,
    enter,
    find,
    async setUp(script) {
      keeper.write(`${script}\necho\n`);
      await keeper.line();
    },
    async run(name, args, input = "") {
      const helper = await startHelper(name, [...enter, find(name)!, ...args]);
      helper.write(input);
      return helper.finish();
    },
    async keep(name, argv, more) {
      kept.push(await startHelper(name, argv, more));
      return kept.at(-1)!;
    },
    loopbackPackets() {
      const devices = new TextDecoder().decode(platform.files.read(`/proc/${pid}/net/dev`));
      return Number(/^ *lo: *\d+ +(\d+)/m.exec(devices)?.[1]);
    },
    async close(lastWork = Promise.resolve()) {
      const endings = kept.map((helper) => helper.end("kill"));
      await Promise.allSettled([...endings, lastWork.finally(() => keeper.end("ask"))]);
    },
  };
}

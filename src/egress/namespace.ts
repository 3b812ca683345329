/**
 * A network namespace with nothing in it but loopback. It belongs to a user namespace in which
 * toolclad's user is root. The tool runs in a further one, and so has no say over this network.
 */
import { type Helper, type HelperOptions, startHelper } from "./helper.ts";

/** Finds a program on the system's fixed PATH. */
export type Find = (name: string) => string | undefined;

/**
 * Sets what `ip` and `nft` cannot: loopback addresses may cross the link, and IPv6 is ready at
 * once. Then it says who it is, and waits.
 */
const KEEPER = `cd /proc/sys/net || exit
for key in ipv4/conf/all/route_localnet ipv4/conf/all/accept_local; do echo 1 >$key || exit; done
[ ! -d ipv6 ] || for key in accept_dad accept_ra disable_ipv6; do echo 0 >ipv6/conf/default/$key; done
echo $$
read -r _`;

export interface Namespace {
  /** A process in it. */
  readonly pid: number;
  /** What to put before an argv to run it there. */
  readonly enter: readonly string[];
  find: Find;
  /** Runs a system program there to its end, and gives its output. */
  run(name: string, args: readonly string[], input?: string): Promise<string>;
  /** Starts a helper that ends with the namespace. */
  keep(name: string, argv: readonly string[], more?: HelperOptions): Promise<Helper>;
  /** Has `undo` called when the namespace is closed. */
  defer(undo: () => unknown): void;
  /** Ends every helper. The namespace itself stays until `lastWork` is over. Never rejects. */
  close(lastWork?: Promise<void>): Promise<void>;
}

export async function openNamespace(find: Find): Promise<Namespace> {
  const undoing: (() => unknown)[] = [];
  const keep: Namespace["keep"] = async (name, argv, more) => {
    const helper = await startHelper(name, argv, more);
    undoing.push(() => helper.end("kill"));
    return helper;
  };
  // bwrap and not unshare, since a host may allow user namespaces to bwrap alone.
  const keeper = await startHelper("bwrap", [
    find("bwrap")!,
    ...["--unshare-user", "--unshare-net", "--uid", "0", "--gid", "0", "--cap-add", "ALL"],
    ...["--dev-bind", "/", "/", "--", "/bin/sh", "-c", KEEPER, "toolclad-network"],
  ]);
  const pid = Number(await keeper.line());
  const enter = [find("nsenter")!, `--target=${pid}`, "--user", "--net", "--preserve-credentials"];
  return {
    pid,
    enter,
    find,
    keep,
    async run(name, args, input = "") {
      const helper = await startHelper(name, [...enter, find(name)!, ...args]);
      helper.write(input);
      return helper.finish();
    },
    defer: (undo) => void undoing.push(undo),
    async close(lastWork = Promise.resolve()) {
      const endings = undoing.splice(0).map(async (undo) => await undo());
      await Promise.allSettled([...endings, lastWork.finally(() => keeper.end("ask"))]);
    },
  };
}

/** Like `Promise.all`, but it fails only once all have settled, so that all can be undone. */
export async function allSteps(steps: readonly unknown[]): Promise<void> {
  for (const step of await Promise.allSettled(steps)) {
    if (step.status === "rejected") throw step.reason;
  }
}

/** What a server that has nothing to do still holds, as /proc and its evidence root tell. */
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { descendantsOf } from "../../src/process/proc.ts";
import type { Project } from "../bench/workspace.ts";

const SETTLE_MS = 30_000;

/** Reads of /proc race with the end of what they read. */
function unlessGone(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

const readProc = (path: string): string => unlessGone(() => readFileSync(`/proc/${path}`, "utf8"));
const readLink = (path: string): string => unlessGone(() => readlinkSync(`/proc/${path}`));

/** The server's children, zombies too, and orphans that began in one of its scratch folders. */
function processes(server: number, { evidence }: Project): string[] {
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name))
    .filter((pid) =>
      readLink(`${pid}/cwd`).startsWith(evidence) ||
      readProc(`${pid}/status`).includes(`\nPPid:\t${server}\n`)
    )
    .map((pid) => `process ${pid} (${readProc(`${pid}/cmdline`).replaceAll("\0", " ").trim()})`);
}

export function descriptors(pid: number): string[] {
  return readdirSync(`/proc/${pid}/fd`).map((fd) => readLink(`${pid}/fd/${fd}`));
}

/** Those of the descriptors that are TCP connections, and not listeners. */
function connections(open: string[]): string[] {
  return readProc("net/tcp").split("\n").map((line) => line.trim().split(/\s+/))
    .filter(({ 3: state, 9: inode }) => state !== "0A" && open.includes(`socket:[${inode}]`))
    .map(({ 3: state }) => `a connection in TCP state ${state}`);
}

export function residentMiB(pid: number): number {
  return Math.round(Number(/VmRSS:\s*(\d+)/.exec(readProc(`${pid}/status`))?.[1]) / 1024);
}

/** With all the processes beneath it: tools, and those that parse large output. */
export function residentTreeMiB(pid: number): number {
  const kib = (id: number): number =>
    Number(/VmRSS:\s*(\d+)/.exec(readProc(`${id}/status`))?.[1] ?? 0);
  const own = kib(pid);
  // A child that has yet to exec shows its parent's memory as its own.
  const program = (id: number): string => readProc(`${id}/cmdline`);
  const children = descendantsOf(pid).filter((id) => program(id) !== program(pid));
  return Math.round(children.reduce((sum, id) => sum + kib(id), own) / 1024);
}

/** Waits for the server to let go of all that its calls held, and throws if it does not. */
export async function awaitClean(pid: number, project: Project, mostOpen: number): Promise<void> {
  const deadline = Date.now() + SETTLE_MS;
  while (true) {
    const open = descriptors(pid);
    const left = [
      ...processes(pid, project),
      ...connections(open),
      ...readdirSync(project.evidence).filter((name) => /-work$|^\.running/.test(name)),
      ...open.length > mostOpen ? [`${open.length} descriptors, not ${mostOpen}: ${open}`] : [],
    ];
    if (left.length === 0) return;
    if (Date.now() > deadline) throw new Error(`left behind: ${left.slice(0, 20).join("; ")}`);
    await sleep(100);
  }
}

/** What Linux tells of processes under /proc. */
import { platform } from "../platform/mod.ts";

/** A file under /proc, unless it is gone or may not be read. */
export function readProc(path: string): string | undefined {
  try {
    return new TextDecoder().decode(platform.files.read(`/proc/${path}`));
  } catch {
    return undefined;
  }
}

function childrenOf(pid: number): number[] {
  try {
    return platform.files.list(`/proc/${pid}/task`)
      .flatMap(({ name }) => readProc(`${pid}/task/${name}/children`)?.match(/\d+/g) ?? [])
      .map(Number);
  } catch {
    return [];
  }
}

/** Every process beneath one, parents before their children. */
export function descendantsOf(pid: number): number[] {
  const found = new Set(childrenOf(pid));
  for (const parent of found) childrenOf(parent).forEach((child) => found.add(child));
  return [...found];
}

/** Such as `pid:[4026531836]`. A process id means something only within one of these. */
export function pidNamespace(): string | undefined {
  try {
    return platform.files.readLink("/proc/self/ns/pid");
  } catch {
    return undefined;
  }
}

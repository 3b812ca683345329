/** The memory of a process together with its children, such as its parse workers. */

const SAMPLE_MS = 10;

function readIfThere(path: string): string {
  try {
    return Deno.readTextFileSync(path);
  } catch {
    return "";
  }
}

function mebibytes(pid: number | string, field: string): number {
  const status = readIfThere(`/proc/${pid}/status`);
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
}

/** A child between fork and exec shares its parent's memory, and must not count it again. */
function childrenOf(pid: number): string[] {
  const own = readIfThere(`/proc/${pid}/cmdline`);
  return readIfThere(`/proc/${pid}/task/${pid}/children`).split(" ")
    .filter((child) => child && readIfThere(`/proc/${child}/cmdline`) !== own);
}

/** Gives a function that stops watching, and gives the peak in MiB. Shared code counts once. */
export function watchMemory(pid: number): () => number {
  let peak = 0;
  const sample = (): void => {
    const children = childrenOf(pid).reduce((sum, child) => sum + mebibytes(child, "RssAnon"), 0);
    peak = Math.max(peak, mebibytes(pid, "VmRSS") + children, mebibytes(pid, "VmHWM"));
  };
  const timer = setInterval(sample, SAMPLE_MS);
  return () => {
    clearInterval(timer);
    sample();
    return peak;
  };
}

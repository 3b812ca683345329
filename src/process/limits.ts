/** `[tool.limits]`, applied by util-linux's prlimit. */
import { ToolCladError } from "../core/errors.ts";
import { platform } from "../platform/mod.ts";
import type { Limits } from "./launch.ts";
import { readProc } from "./proc.ts";
import { findSystemProgram } from "./program.ts";

/** Each key's prlimit flag, and its row in /proc/self/limits. */
const RESOURCES: Record<keyof Limits, { flag: string; row: string }> = {
  nproc: { flag: "--nproc", row: "Max processes" },
  nofile: { flag: "--nofile", row: "Max open files" },
  fsize_bytes: { flag: "--fsize", row: "Max file size" },
  address_space_bytes: { flag: "--as", row: "Max address space" },
  cpu_seconds: { flag: "--cpu", row: "Max cpu time" },
};

let ownLimits: string | undefined;

/** Where this cannot be read, prlimit itself fails on a limit that is too high. */
function hardLimit(row: string): number {
  ownLimits ??= readProc("self/limits") ?? "";
  const hard = new RegExp(`^${row} +\\S+ +(\\d+)`, "m").exec(ownLimits)?.[1];
  return hard === undefined ? Infinity : Number(hard);
}

function refusal(what: string, reason: string): ToolCladError {
  return new ToolCladError("guard_unavailable", `cannot apply ${what}: ${reason}`);
}

function ownHardLimit(key: keyof Limits, value: number): number {
  const what = `[tool.limits] ${key} = ${value}`;
  if (key === "nproc" && platform.uid() === 0) {
    throw refusal(what, "Linux ignores it for root; run toolclad as an ordinary user");
  }
  const hard = hardLimit(RESOURCES[key].row);
  if (value > hard) {
    throw refusal(what, `this host's hard limit is ${hard}; lower the value or raise that limit`);
  }
  return hard;
}

function keysOf(limits: Limits): (keyof Limits)[] {
  return (Object.keys(RESOURCES) as (keyof Limits)[]).filter((key) => limits[key] !== undefined);
}

/** What goes between prlimit and an argv, on any host. Empty if there are no limits. */
export function limitFlags(
  limits: Limits = {},
  ceiling: (key: keyof Limits, value: number) => number = () => Infinity,
): string[] {
  const flags = keysOf(limits).map((key) => {
    const value = limits[key]!;
    // A second between the two lets the program die of SIGXCPU, which names the cause.
    const hard = Math.min(key === "cpu_seconds" ? value + 1 : value, ceiling(key, value));
    return `${RESOURCES[key].flag}=${value}:${hard}`;
  });
  return flags.length === 0 ? [] : ["--core=0", ...flags, "--"];
}

/** What to put before an argv so that the limits bind it. Refuses if any of them would not. */
export function limitPrefix(limits: Limits | undefined): string[] {
  if (!limits || keysOf(limits).length === 0) return [];
  if (platform.os !== "linux") throw refusal("[tool.limits]", "limits need Linux");
  const prlimit = findSystemProgram("prlimit");
  if (!prlimit) throw refusal("[tool.limits]", "prlimit is missing; install util-linux");
  return [prlimit, ...limitFlags(limits, ownHardLimit)];
}

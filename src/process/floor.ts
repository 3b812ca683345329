/** Judging the version that a program prints, here or on another host. Nothing here does I/O. */
import type { Table } from "../core/data.ts";
import { messageOf, ToolCladError } from "../core/errors.ts";
import { variableFor } from "../core/names.ts";
import { compilePattern } from "../core/pattern.ts";
import { programName } from "../core/programs.ts";
import { quoted, visible } from "../core/text.ts";
import type { VersionFloor } from "./launch.ts";

/** How much of a program's answer is read. */
export const VERSION_BYTES = 4096;
export const VERSION_DEADLINE_MS = 10_000;

const DOTTED = /^\d+(?:\.\d+)*$/;

/** The arguments that make a program print its version. */
export function versionArgs(floor: VersionFloor): readonly string[] {
  return floor.version_args ?? ["--version"];
}

/** The variable that tells a fixed script or an executor which file a program is. */
export function programVariable(name: string): string {
  return variableFor("PROGRAM", name);
}

function versionIn(
  printed: string,
  { version_pattern: pattern }: VersionFloor,
): string | undefined {
  const text = printed.slice(0, VERSION_BYTES);
  if (pattern === undefined) return /\d+(?:\.\d+)+/.exec(text)?.[0];
  const taken = compilePattern(`(?s:.*?)(?:${pattern})(?s:.*)`).groups(text)?.get("version");
  return /^\d+(?:\.\d+)*/.exec(taken ?? "")?.[0];
}

function firstLine(printed: string): string {
  return printed.trim().split("\n")[0]!.slice(0, 200);
}

function isOlder(version: string, floor: string): boolean {
  const parts = version.split(".").map(BigInt);
  for (const [index, wanted] of floor.split(".").map(BigInt).entries()) {
    const found = parts[index] ?? 0n;
    if (found !== wanted) return found < wanted;
  }
  return false;
}

/** The refusal of a program that is not known to reach its floor. `why` follows its name. */
function floorRefusal(name: string, floor: VersionFloor, why: string): ToolCladError {
  const message = `${quoted(name)} must be version ${floor.min_version} or later, but ${why}`;
  return new ToolCladError("program_not_found", message);
}

/**
 * Refuses unless `printed`, the stdout and stderr of `file` when asked, shows a version that
 * reaches the floor. `fix` says how to supply another program.
 */
export function judgeVersion(
  name: string,
  floor: VersionFloor,
  printed: string,
  { file = "it", fix = "install a newer one" } = {},
): void {
  if (floor.min_version === undefined) return;
  const version = versionIn(printed, floor);
  if (version === undefined) {
    const answer = quoted(firstLine(printed));
    const why = `${visible(file)} printed no version, only ${answer}; ` +
      `check version_args and version_pattern in [tool.programs.${name}]`;
    throw floorRefusal(name, floor, why);
  }
  if (isOlder(version, floor.min_version)) {
    throw floorRefusal(name, floor, `${visible(file)} is ${version}; ${fix}`);
  }
}

/** What came of asking a program for its version. */
interface Answer {
  readonly argv: readonly string[];
  readonly ended: "exit" | "timeout" | "cancelled";
  readonly exitCode: number;
  readonly stdout: Uint8Array;
  readonly stderr: Uint8Array;
}

/** Like {@link judgeVersion}, but also refuses a program that failed. `check` says where to look. */
export function judgeAnswer(
  name: string,
  floor: VersionFloor,
  { argv, ended, exitCode, stdout, stderr }: Answer,
  found: { file: string; fix: string },
  check = "check the program, and version_args in the manifest",
): void {
  const printed = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)).join("\n");
  if (ended === "exit" && exitCode === 0) return judgeVersion(name, floor, printed, found);
  // A loader's complaint is full of numbers that look like versions.
  const how = ended === "exit"
    ? `failed (${firstLine(printed) || `exit code ${exitCode}`})`
    : `did not end within ${VERSION_DEADLINE_MS / 1000} seconds`;
  throw floorRefusal(name, floor, `${visible(`${argv.join(" ")} ${how}`)}; ${check}`);
}

function patternFault(pattern: string): string | undefined {
  try {
    return compilePattern(pattern).groupNames.includes("version")
      ? undefined
      : "it has no group named version";
  } catch (thrown) {
    return messageOf(thrown);
  }
}

/** Reports the mistakes in `[tool.programs]`. */
export function checkFloors(
  floors: Table<VersionFloor> | undefined,
  report: (at: string[], message: string, help: string) => void,
): void {
  for (const [name, floor] of Object.entries(floors ?? {})) {
    const { min_version: least, version_pattern: pattern } = floor;
    const at = ["tool", "programs", name];
    if (least !== undefined && !DOTTED.test(least)) {
      const help = 'write numbers and dots, such as "2.31"';
      report([...at, "min_version"], `${quoted(least)} is not a version`, help);
    }
    const fault = pattern === undefined ? undefined : patternFault(pattern);
    if (fault) {
      const help = String.raw`write an RE2 pattern such as 'DiG (?P<version>[\d.]+)'`;
      report([...at, "version_pattern"], `version_pattern is invalid: ${fault}`, help);
    }
  }
}

/** The floors by the programs that will really start, which a manifest may name by a path. */
export function floorsFor(
  floors: Table<VersionFloor> | undefined,
  programs: readonly string[],
): Table<VersionFloor> | undefined {
  return floors && Object.fromEntries(
    Object.entries(floors).flatMap(([name, floor]) => {
      const started = programs.filter((program) => programName(program) === name);
      return (started.length > 0 ? started : [name]).map((program) => [program, floor]);
    }),
  );
}

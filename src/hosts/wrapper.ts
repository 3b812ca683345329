/**
 * The line of shell that runs one job on a host. The shell leads the process group, and its input
 * is the lifeline: when that ends, for whatever reason, so does the group.
 */
import { programVariable } from "../process/floor.ts";
import { limitFlags } from "../process/limits.ts";
import { pipeArgv } from "../process/pipe.ts";
import { searchPath } from "../process/program.ts";
import { graceMs } from "../process/terminate.ts";
import { platform } from "../platform/mod.ts";
import type { Job } from "./job.ts";
import { enterScratch, scratchOf, UNUSED } from "./scratch.ts";
import { FOLLOW, LOOK, oneLine, word, words } from "./shell.ts";
import { FIND_SUDO, sendComplaints, sudoChecks, sudoWords } from "./sudo.ts";

/** As on this machine, so that output reads alike. HOME is the account's there. */
const INHERITED = ["LANG", "LC_ALL", "TZ", "TERM"];

/** The host's own deadline is for when toolclad cannot be heard, so it comes a little later. */
const DEADLINE_SLACK_SECONDS = 1;

/** Descriptor 3 is the lifeline and 4 the tool's stderr. The shell's own remarks go nowhere. */
const FRAME = oneLine(`
  exec 3<&0 4>&2 </dev/null 2>/dev/null;
  kill -0 -$$ || { say refused group; say end >&4; exit; };
  trap '' TERM HUP PIPE;
  signal() { if [ "$asroot" ]; then "$sudo" -n -- "$kill" -s $1 0; else kill -s $1 0; fi; };
  finish() {
    cd /; [ "$1$spare" = exit1 ] && unused || { [ "$d" ] && rm -rf "$d"; };
    say "$@"; say end >&4;
    # This ends the shell too, unless sudo has changed its mind.
    signal KILL; say unstopped; kill -s KILL 0;
  };
  refuse() { finish refused "$@"; };
  stop() { true >"$d/stop"; signal TERM; sleep $grace; finish killed; };
  note() { say "$1"; printf %s "$2"; say -; };
  need() { look "$1" || { note missing "$1"; refuse program; }; };
`);

/** Standard input is stored first, so that a program never sees only a part of it. */
function receiveInput(length: number): string {
  return `head -c ${length} <&3 >"$d/in" && [ $(wc -c <"$d/in") -eq ${length} ] || refuse write; ` +
    `exec <"$d/in"; rm "$d/in";`;
}

function setUp(job: Job, spareName: string): string[] {
  const { id, stdin, outputFile, writesOutput, files = new Map<string, string>() } = job;
  const created = outputFile === undefined ? [...files] : [...files, [outputFile, ""] as const];
  return [
    writesOutput || files.size > 0
      ? `d=${word(scratchOf(id))}; mkdir -m 700 "$d" "$d/work" "$d/out" || d=;`
      : `${UNUSED} ${enterScratch(spareName)} spare=1;`,
    `[ "$d" ] || refuse write;`,
    `{ sleep ${Math.ceil(job.timeoutMs / 1000) + DEADLINE_SLACK_SECONDS}; say deadline; stop; } &`,
    stdin?.length ? receiveInput(stdin.length) : "",
    `{ read -r l <&3; stop; } &`,
    ...created.map(([path, text]) => `printf %s ${word(text)} >${word(path)} || refuse write;`),
  ];
}

function checks(
  { launch: { cwd, limits, floors = {} }, places = [], sudo, stages }: Job,
): string[] {
  const flags = words(limitFlags(limits));
  return [
    places.length === 0 ? "" : `${FOLLOW} for p in ${words(places)}; do follow "$p";`,
    places.length === 0 ? "" : `[ $kind != closed ] && [ "$at" = "$p" ] || refuse moved; done;`,
    `cd ${cwd === undefined ? '"$d/work"' : word(cwd)} || refuse cwd;`,
    // A script runs the very file whose version was checked.
    ...Object.keys(floors).filter((name) => name !== stages[0]!.argv[0])
      .map((name) => `need ${word(name)}; export ${programVariable(name)}="$found";`),
    flags && `need prlimit; prlimit=$found;`,
    flags && !sudo ? `"$prlimit" ${flags} /bin/sh -c : || refuse limits;` : "",
    limits?.nproc === undefined ? "" : `${sudo ? "" : '[ "$(id -u)" = 0 ] && '}refuse nproc;`,
  ];
}

function environment({ launch }: Job): string {
  const inherited = INHERITED.map((name) => [name, platform.env(name)] as const);
  const all = [["NO_COLOR", "1"], ...inherited, ...Object.entries(launch.env)];
  return words(all.flatMap(([name, value]) => value === undefined ? [] : [`${name}=${value}`]));
}

/** A link in the file's place is not followed, and no more is sent than would be kept. */
function sendOutput({ outputFile, writesOutput, maxBytes }: Job): string {
  if (outputFile === undefined) return writesOutput ? `rmdir "$d/out" || say left;` : "";
  return `f=${word(outputFile)}; if [ -f "$f" ] && [ ! -L "$f" ]; then ` +
    `signal TERM; say file $(wc -c <"$f"); head -c ${maxBytes + 1} <"$f"; say -; fi;`;
}

/** The shell's words for what is run. Limits come inside sudo, which would reset them. */
function commandWords(job: Job): string {
  const { stages, sudo, launch } = job;
  const flags = limitFlags(launch.limits).map(word);
  const prefix = flags.length > 0 ? ['"$prlimit"', ...flags] : [];
  const each = stages.map(({ argv, successCodes }, index) => ({
    argv: [
      ...sudo ? sudoWords(job, index) : [],
      ...prefix,
      `"$p${index}"`,
      ...argv.slice(1).map(word),
    ],
    successCodes,
  }));
  const own = each.flatMap(({ argv }) => argv);
  return [...each.length > 1 ? pipeArgv(each).slice(0, -own.length).map(word) : [], ...own].join(
    " ",
  );
}

/** `spareName` names the scratch folder, unless the job needs one of its own. */
export function wrapperFor(job: Job, spareName: string): string {
  return [
    `export PATH=${word(searchPath(job.launch.extraPath))};`,
    `grace=${Math.ceil(graceMs() / 1000)};`,
    FRAME,
    LOOK,
    job.sudo ? FIND_SUDO : "",
    ...setUp(job, spareName),
    ...checks(job),
    ...job.stages.map(({ argv }, index) => `need ${word(argv[0]!)}; p${index}=$found;`),
    job.sudo ? sudoChecks(job) : "",
    job.rehearsal ? "finish exit 0;" : "",
    `set -- ${commandWords(job)};`,
    `[ -e "$d/stop" ] && finish killed;`,
    // A shell remarks on a program that a signal ended, which tells that from an exit code.
    // bash does so only outside its POSIX mode.
    `[ "$BASH" ] && set +o posix; command exec 2>"$d/said"; say start;`,
    `(trap - TERM HUP PIPE; unset PWD OLDPWD; export ${
      environment(job)
    } && exec "$@" 2>&4 3<&- 4>&-);`,
    `code=$? by=; [ $code -gt 128 ] && [ -s "$d/said" ] && by=$(kill -l $code);`,
    sendComplaints(job),
    sendOutput(job),
    `finish exit $code $by`,
  ].filter(Boolean).join(" ");
}

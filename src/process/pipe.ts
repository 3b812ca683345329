/**
 * Joins programs with the system's own pipes. A runtime cannot hand one child's output to another,
 * nor start several programs in one sandbox, so a fixed text for `sh` does it. That text holds only
 * numbers: every program and value is a separate argument, which it passes on by position.
 */

export interface Stage {
  readonly argv: readonly string[];
  readonly successCodes: readonly number[];
}

/** The text exits with this plus the index of the first stage that failed. */
const FIRST_STAGE_FAILED = 100;
const REPORT = "toolclad-pipe";

/** Room on stderr for the line in which the text reports each stage's exit code. */
export const REPORT_BYTES = 512;

/**
 * Run by a stage that has ended, before it closes its input. If the stage before it has not ended
 * by then, that one is being cut off, and may end as it likes: by SIGPIPE, or by its own complaint.
 * With no input left unread, it first gets a moment to fail by itself.
 */
const PAUSE = "for t in 0.01 0.05 0.25; do dd bs=1 count=1 of=/dev/null iflag=nonblock && break; " +
  "sleep $t; done >/dev/null 2>&1";
function stageText(index: number, first: number, count: number): string {
  const argv = Array.from({ length: count }, (_, i) => `"\${${first + i}}"`).join(" ");
  const cut = index === 0 ? "" : ` ${PAUSE}; echo "cut${index - 1}," >&3;`;
  return `{ (exec ${argv} 3>&- 4>&-); echo "s${index}=$?," >&3;${cut} }`;
}

/** The argv that runs these stages. The exit code is 0 only if none failed. */
export function pipeArgv(stages: readonly Stage[]): string[] {
  let next = 1;
  const line = stages.map(({ argv }, i) =>
    stageText(i, (next += argv.length) - argv.length, argv.length)
  );
  const verdicts = stages.map(({ successCodes }, i) => {
    const passes = [...successCodes.map((code) => `*s${i}=${code},*`), `*cut${i},*s${i}=*`];
    return `case $r in ${passes.join("|")}) ;; *) exit ${FIRST_STAGE_FAILED + i};; esac`;
  });
  const run = `exec 4>&1; r=$( { ${line.join(" | ")} >&4; } 3>&1 ); echo ${REPORT} $r >&2`;
  return [
    "/bin/sh",
    "-c",
    [run, ...verdicts].join("; "),
    REPORT,
    ...stages.flatMap(({ argv }) => argv),
  ];
}

/** What a pipe's run came to. */
export interface PipeEnd {
  /** The index of the stage that failed. */
  readonly failed: number | undefined;
  /** That stage's exit code, or else the last one's. Unknown if stderr overflowed. */
  readonly exitCode: number | undefined;
  /** Without the report. */
  readonly stderr: Uint8Array;
}

export function readPipeEnd(stages: number, exitCode: number, stderr: Uint8Array): PipeEnd {
  const index = exitCode - FIRST_STAGE_FAILED;
  const failed = index >= 0 && index < stages ? index : undefined;
  const tail = String.fromCharCode(...stderr.subarray(-REPORT_BYTES));
  const report = new RegExp(`${REPORT}( [\\w=]+,)+\\n$`).exec(tail)?.[0] ?? "";
  const code = new RegExp(` s${failed ?? stages - 1}=(\\d+)`).exec(report)?.[1];
  return {
    failed,
    exitCode: code === undefined ? undefined : Number(code),
    stderr: stderr.subarray(0, stderr.length - report.length),
  };
}

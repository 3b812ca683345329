import type { Launch } from "../process/launch.ts";
import type { Stage } from "../process/pipe.ts";
import type { RunOptions } from "../process/run.ts";

/** One run of a program on a host. Every path in it is that host's. */
export interface Job {
  /** One program, or those of a pipe. */
  readonly stages: readonly Stage[];
  readonly launch: Pick<Launch, "env" | "cwd" | "limits" | "floors" | "extraPath">;
  readonly sudo: boolean;
  readonly timeoutMs: number;
  readonly maxBytes: number;
  /** Names the scratch folder. */
  readonly id: string;
  readonly stdin?: Uint8Array | undefined;
  /** Set when the call names files under `scratchOf(id)`, which must then be just there. */
  readonly writesOutput?: boolean | undefined;
  /** The file under `outputDirOf(id)` to bring back. */
  readonly outputFile?: string | undefined;
  /** Files of the project's that go with the call, by their paths under `scratchOf(id)`. */
  readonly files?: ReadonlyMap<string, string> | undefined;
  /** Real paths that the call was allowed for. It is refused if a link has since got into one. */
  readonly places?: readonly string[] | undefined;
  readonly watch?: RunOptions["watch"];
  /** Set to make every check, and then start nothing. */
  readonly rehearsal?: true;
  /** Values that sudo must not write in its log. */
  readonly secrets?: readonly string[] | undefined;
}

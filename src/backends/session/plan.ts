import { LINE_ARG } from "../../core/args/spec.ts";
import { ToolCladError } from "../../core/errors.ts";
import type { Launch } from "../../process/launch.ts";
import type { Planning } from "../backend.ts";
import { programLaunch } from "../program.ts";
import type { BackendRequest } from "../runner.ts";
import type { SessionSection } from "./keys.ts";
import type { SessionSpec } from "./spec.ts";

export interface SessionRequest extends BackendRequest {
  readonly launch: Launch;
  readonly section: SessionSection;
  readonly line: string;
}

export function planSession({ section, command }: SessionSpec, planning: Planning): SessionRequest {
  if (section.child_detection) {
    const why = "a program's output must never open a session";
    const message = `[session.child_detection] is refused, since ${why}; remove that table`;
    throw new ToolCladError("not_executable", message);
  }
  const line = planning.args.values[LINE_ARG] as string;
  return { section, launch: programLaunch(command, planning), line };
}

import type { Fault } from "../scene.ts";
import { busyCaller, requestFlood } from "./callers.ts";
import { failedAccept, silentConnections, stalledClients } from "./connections.ts";
import { endlessBody, stoppedSession } from "./deadlines.ts";
import { exportDuringPrune, fullDisk, retention } from "./disk.ts";
import { largeOutputs, sparseCsv, wideCsv } from "./outputs.ts";
import { killed, secrets } from "./secrets.ts";
import { sameSizeRewrite } from "./watch.ts";

export const FAULTS: Readonly<Record<string, Fault>> = {
  "sparse-csv": sparseCsv,
  "wide-csv": wideCsv,
  "large-outputs": largeOutputs,
  "endless-body": endlessBody,
  "stopped-session": stoppedSession,
  "silent-connections": silentConnections,
  "failed-accept": failedAccept,
  "stalled-clients": stalledClients,
  "busy-caller": busyCaller,
  "request-flood": requestFlood,
  "full-disk": fullDisk,
  "retention": retention,
  "export-during-prune": exportDuringPrune,
  "killed": killed,
  "secrets": secrets,
  "same-size-rewrite": sameSizeRewrite,
};

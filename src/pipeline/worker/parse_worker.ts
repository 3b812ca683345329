/** The entry of the process that works on large output. */
import { noTurns } from "../../output/turns.ts";
import { platform } from "../../platform/mod.ts";
import { serveJob } from "../../platform/worker.ts";
import { type JobOf, runTask, type TaskName } from "./tasks.ts";

serveJob(([name, job]: [TaskName, JobOf<TaskName>], bytes) =>
  runTask(name, job, { bytes, write: platform.writeStdout, turn: noTurns })
);

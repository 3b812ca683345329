/** A worker that fails in the way that its job names. */
import { platform } from "../../src/platform/mod.ts";
import { serveJob } from "../../src/platform/worker.ts";

serveJob((fault: string) => {
  if (fault === "rejects") throw new Error("boom");
  if (fault === "dies") Deno.exit(1);
  platform.writeStdout("begun");
  for (const kept = [];;) if (fault === "grows") kept.push(new Array(100_000).fill(0.5));
});

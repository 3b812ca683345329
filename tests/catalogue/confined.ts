/** Runs the named groups under the sandbox, as whoever started it, and prints each outcome. */
import { GROUPS, runGroup } from "./groups.ts";

const outcomes: Record<string, string> = {};
for (const name of Deno.args) {
  await runGroup(GROUPS[name], true, async (tool, body) => {
    outcomes[`${name}: ${tool}`] = await body().then(() => "passed", (error) => error.stack);
  });
}
console.log(JSON.stringify(outcomes));

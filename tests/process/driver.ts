/** Runs the call described in a JSON file and prints the result, for tests as another user. */
import { runProcess } from "../../src/process/run.ts";

const [launch, options] = JSON.parse(Deno.readTextFileSync(Deno.args[0]));
const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
const result = await runProcess(launch, options).then(
  ({ stdout, stderr, ...rest }) => ({ ...rest, out: text(stdout), err: text(stderr) }),
  ({ code, message }) => ({ code, message }),
);
console.log(JSON.stringify(result));

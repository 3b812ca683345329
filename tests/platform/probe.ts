/** Uses the platform on whichever runtime it is started with. The first argument says how. */
import { platform } from "../../src/platform/mod.ts";
import { CHECKS } from "./checks.ts";

const print = (value: unknown) => platform.writeStdout(JSON.stringify(value));
const refusal = ({ name, code, message }) => ({ name, code, message });

async function fetchOne({ url, abortAfterHeaders, ...options }) {
  const stop = new AbortController();
  const response = await platform.fetch(url, { ...options, signal: stop.signal });
  if (abortAfterHeaders) stop.abort(new RangeError("enough"));
  const { status, headers } = response;
  return { status, location: headers.get("location"), body: await response.text() };
}

const ACTIONS = {
  check: (name: string, dir: string) => CHECKS[name](dir),
  async fetch(...requests: string[]) {
    const results = [];
    for (const request of requests) {
      results.push(await fetchOne(JSON.parse(request)).catch(refusal));
    }
    print(results);
  },
  async call(method: string, ...args: string[]) {
    const target = method in platform ? platform : platform.files;
    print(await (async () => await target[method](...args) ?? null)().catch(refusal));
  },
  async copy() {
    const decoder = new TextDecoder();
    // A new reader for each chunk.
    for (let more = true; more;) {
      more = false;
      for await (const chunk of platform.readStdin()) {
        platform.writeStdout(decoder.decode(chunk, { stream: true }));
        more = true;
        break;
      }
    }
    platform.writeStderr("done");
    await platform.exit(7);
  },
  async line() {
    platform.onSignal("SIGINT", () => {});
    for await (const _ of platform.readStdin()) break;
  },
  flood() {
    while (true) platform.writeStdout("y\n".repeat(1000));
  },
  serve() {
    platform.onSignal("SIGINT", () => platform.writeStderr("removed"))();
    platform.onSignal("SIGTERM", () => {
      platform.writeStderr("stopped");
      platform.exit(143);
    });
    setInterval(() => platform.writeStdout("tick\n"), 5);
  },
};

const [action, ...args] = platform.args;
ACTIONS[action](...args);

import { utf8 } from "../../core/encoding.ts";
import { messageOf } from "../../core/errors.ts";
import { waitAtMost } from "../../core/waiting.ts";
import { platform } from "../../platform/mod.ts";
import type { Launch } from "../../process/launch.ts";
import { makeScratch } from "../../process/scratch.ts";
import { type RunningProcess, startProcess } from "../../process/start.ts";
import { graceMs } from "../../process/terminate.ts";
import { lastLines } from "../excerpt.ts";
import { withBareIntegers, withExactValues } from "./exact_json.ts";
import { messageLines } from "./messages.ts";
import { deserializeMessage, type JSONRPCMessage, type Transport } from "./sdk.ts";

const KEPT_STDERR = 4096;

/** Talks to a server that is started under the same rules, limits and sandbox as any tool. */
export class StdioTransport implements Transport {
  onclose?: Transport["onclose"];
  onmessage?: Transport["onmessage"];
  /** Why the server is gone, once it is. */
  failure: string | undefined;
  network: RunningProcess["network"];
  readonly #launch: Launch;
  readonly #evidenceRoot: string;
  readonly #lines = messageLines();
  #starting: Promise<{ server: RunningProcess; gone: Promise<void> }> | undefined;

  constructor(launch: Launch, evidenceRoot: string) {
    this.#launch = launch;
    this.#evidenceRoot = evidenceRoot;
  }

  async start(): Promise<void> {
    await (this.#starting = this.#spawn());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const started = await this.#starting;
    await started?.server.write(utf8(`${withBareIntegers(JSON.stringify(message))}\n`));
  }

  /** The end of stdin is the protocol's way to ask a server to exit. Signals come after that. */
  async close(): Promise<void> {
    const started = await this.#starting?.catch(() => undefined);
    if (!started) return;
    started.server.closeStdin();
    await waitAtMost(this.failure ? 0 : graceMs(), started.server.exited);
    await started.server.stop();
    await started.gone;
  }

  async #spawn(): Promise<{ server: RunningProcess; gone: Promise<void> }> {
    const scratch = makeScratch(this.#evidenceRoot, `mcp-${platform.randomHex(16)}`);
    const decoder = new TextDecoder();
    let stderr = "";
    const server = await startProcess(this.#launch, {
      scratchDir: scratch.dir,
      stdin: "piped",
      onStdout: (chunk) => this.#receive(chunk),
      onStderr(chunk) {
        stderr = (stderr + decoder.decode(chunk, { stream: true })).slice(-KEPT_STDERR);
      },
    }).catch(async (thrown) => {
      await scratch.remove();
      throw thrown;
    });
    this.network = server.network;
    const gone = server.drained.then(() => server.exited).then(({ code, signal }) => {
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      this.failure ??= `the server ${how}${lastLines(stderr, "; it printed: ")}`;
      this.onclose?.();
      return scratch.remove();
    });
    return { server, gone };
  }

  #receive(chunk: Uint8Array): void {
    if (this.failure) return;
    try {
      for (const line of this.#lines.add(chunk)) {
        const message = parse(line);
        if (message) this.onmessage?.(message);
      }
    } catch (thrown) {
      this.failure = messageOf(thrown);
      void this.close();
    }
  }
}

/** Many servers also print banners and logs on stdout. */
function parse(line: string): JSONRPCMessage | undefined {
  try {
    return deserializeMessage(withExactValues(line));
  } catch {
    return undefined;
  }
}

import { messageOf, ToolCladError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { dirname, join } from "../platform/path.ts";
import type { Config } from "../project/config/keys.ts";
import { withoutLargeArgs } from "./large_args.ts";
import type { Entry } from "./record.ts";
import { ledgerDir, syncPath } from "./segments.ts";
import { Writer } from "./writer.ts";

export interface Ledger {
  /** Settles once the record is in the chain. Rejects with `evidence_unavailable` otherwise. */
  append(entry: Entry): Promise<void>;
}

/** This process's writer for each evidence root, and the append that the next must wait for. */
const queues = new Map<string, { writer: Writer; last: Promise<unknown> }>();

/** A result must not outlive the output that it vouches for. */
async function syncOutput(root: string, outputPath: string, stderrPath?: string): Promise<void> {
  const paths = stderrPath === undefined ? [root] : [root, join(root, stderrPath)];
  for (let path = outputPath; path !== dirname(path); path = dirname(path)) {
    paths.push(join(root, path));
  }
  await Promise.all(paths.map(syncPath));
}

/** The ledger under an evidence root. Nothing is read or made until the first append. */
export function openLedger(root: string, config: Config): Ledger {
  const { sync = false, signing_key: keyFile } = config.evidence ?? {};
  const queue = queues.get(root) ?? { writer: new Writer(root), last: Promise.resolve() };
  queues.set(root, queue);

  async function write(entry: Entry): Promise<void> {
    try {
      const sign = keyFile === undefined
        ? undefined
        : await (await import("./signatures.ts")).loadSigner(keyFile);
      if (sync && entry.kind === "result" && entry.output_path !== undefined) {
        await syncOutput(root, entry.output_path, entry.stderr_path);
      }
      if (entry.kind === "intent") {
        entry = withoutLargeArgs(root, entry);
        if (sync && entry.args_path !== undefined) await syncOutput(root, entry.args_path);
      }
      await queue.writer.append(entry, { sync, sign });
    } catch (thrown) {
      const message = `cannot write to the ledger in ${quoted(ledgerDir(root))}: ${
        messageOf(thrown)
      }`;
      throw Object.assign(new ToolCladError("evidence_unavailable", message), { cause: thrown });
    }
  }

  return {
    append(entry) {
      const written = queue.last.then(() => write(entry));
      queue.last = written.catch(() => {});
      return written;
    },
  };
}

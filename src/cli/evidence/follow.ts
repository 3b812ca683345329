/** `evidence list --follow`: the records themselves, as JSON lines, for a log shipper. */
import { jsonEscape } from "../../core/text.ts";
import { pause } from "../../core/waiting.ts";
import { startPace } from "../../evidence/pace.ts";
import { RecordReader } from "../../evidence/reader.ts";
import { headOf } from "../../evidence/tail.ts";
import { ledgerDir } from "../../evidence/segments.ts";
import { EXIT, type Input, usageError } from "../command.ts";
import { print, warn } from "../print.ts";
import { projectEvidence, timeFlag } from "./options.ts";

const LOOK_MS = 200;
/** They choose calls, and a stream with records left out could not be checked against the chain. */
const NOT_WITH_FOLLOW = ["tool", "status", "principal", "host", "until", "limit"];

export async function follow(input: Input, words: readonly string[]): Promise<number> {
  const stray = NOT_WITH_FOLLOW.find((flag) => input.has(flag));
  if (stray) throw usageError(`--follow prints every record, so --${stray} does not apply`);
  if (words.length > 0) throw usageError("--follow reads the evidence root, and not a bundle");
  const [since = "", after = "0"] = [timeFlag(input, "since"), input.text("after")];
  if (!/^\d{1,15}$/.test(after)) {
    throw usageError("--after takes the seq of the last record that you have");
  }
  const { root } = projectEvidence(input);
  const { signal } = input;
  const pace = startPace(signal);
  let last = Number(after);
  let reader = new RecordReader(root, last);
  while (!signal.aborted) {
    const head = headOf(ledgerDir(root));
    if (head > 0 && head < last) {
      warn(
        `the ledger ends at record ${head}, before ${last}, so it is a new one; reading it from its start`,
      );
      reader = new RecordReader(root, last = 0);
    }
    for (const record of reader.read()) {
      if (last > 0 && record.seq > last + 1) {
        warn(`records ${last + 1} to ${record.seq - 1} were pruned, or are damaged`);
      }
      last = record.seq;
      if (record.time >= since) print(JSON.stringify(record).replace(/[^ -~]/g, jsonEscape));
      await pace();
    }
    await pause(LOOK_MS);
  }
  return EXIT.ok;
}

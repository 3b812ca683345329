/** Output that is far larger once it has been parsed. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Fault } from "../scene.ts";
import { script } from "../tools.ts";

function header(prefix: string): string {
  return Array.from({ length: 100 }, (_, index) => `${prefix}${index}`).join(",");
}

/** Calls that each give this CSV, while another caller pings. Only the bench judges the times. */
function csvCalls(count: number, text: () => string, mayBeTooLarge = false): Fault {
  return {
    tools: { table: script("table", 'cat "$1"', {}, { format: "csv", max_bytes: 16 * 2 ** 20 }) },
    async play(scene) {
      const file = join(scene.project.dir, "table.csv");
      Deno.writeTextFileSync(file, text());
      await scene.start();
      const [busy, other] = [await scene.connect("busy"), await scene.connect("other")];
      let [done, slowest] = [false, 0];
      const calls = Array.from({ length: count }, () => busy.call("table", file));
      Promise.allSettled(calls).then(() => done = true);
      for (; !done; await sleep(20)) {
        const began = performance.now();
        await other.ping();
        slowest = Math.max(slowest, performance.now() - began);
      }
      const statuses = (await Promise.all(calls)).map(({ envelope, text }) => {
        const tooLarge = /larger than the limit of \d+ MiB/.test(envelope?.error ?? "");
        assert.ok(
          envelope?.status === "success" || (mayBeTooLarge && tooLarge),
          text.slice(0, 999),
        );
        return envelope!.status;
      });
      return `${count} at once gave ${[...new Set(statuses)]}; slowest ping ${slowest | 0} ms`;
    },
  };
}

export const sparseCsv: Fault = csvCalls(
  1,
  () =>
    `${header("a_rather_long_name_for_a_column_number_")}\n${"x,".repeat(99)}x\n` +
    "1,yes\n".repeat(175_000),
  true,
);

export const wideCsv: Fault = csvCalls(
  8,
  () => `${header("column_")}\n${`1,yes${",".repeat(98)}\n`.repeat(80_000)}`,
);

export const largeOutputs: Fault = csvCalls(
  16,
  () => `id,host,port,state\n${"123456,web-1.example.com,443,up\n".repeat(2 ** 18)}`,
);

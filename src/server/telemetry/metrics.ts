/** Counts calls, and writes the counts in Prometheus's text format. */
import type { Table } from "../../core/data.ts";
import { VERSION } from "../../version.ts";
import type { Job } from "../jobs/job.ts";

const BUCKET_SECONDS = [0.01, 0.05, 0.25, 1, 5, 30, 120, 600, 3600, Infinity];

type Sample = readonly [labels: Table<string>, value: number, suffix?: string];

function family(name: string, type: string, help: string, samples: readonly Sample[]): string {
  const lines = samples.map(([labels, value, suffix = ""]) => {
    // Names and codes hold nothing that JSON would escape in another way.
    const pairs = Object.entries(labels).map(([key, text]) => `${key}=${JSON.stringify(text)}`);
    return `toolclad_${name}${suffix}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}\n`;
  });
  return `# HELP toolclad_${name} ${help}\n# TYPE toolclad_${name} ${type}\n${lines.join("")}`;
}

interface ToolCounts {
  readonly statuses: Map<string, number>;
  readonly refusals: Map<string, number>;
  /** Calls that took no longer than each bucket's bound. */
  readonly within: number[];
  seconds: number;
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

export class Metrics {
  readonly #tools = new Map<string, ToolCounts>();

  ran(tool: string, status: string, ms: number): void {
    const counts = this.#of(tool);
    increment(counts.statuses, status);
    counts.seconds += ms / 1000;
    BUCKET_SECONDS.forEach((bound, index) => ms <= bound * 1000 && counts.within[index]!++);
  }

  /** `tool` must be one that exists, or a caller could make series without end. */
  refused(tool: string | undefined, code: string): void {
    increment(this.#of(tool ?? "(unknown)").refusals, code);
  }

  render(jobs: readonly Job[], failedLogins: number, uncopied?: number): string {
    const tools = [...this.#tools];
    const by = (label: string, counts: "statuses" | "refusals"): Sample[] =>
      tools.flatMap(([tool, all]) =>
        [...all[counts]].map(([key, n]): Sample => [{ tool, [label]: key }, n])
      );
    const durations = tools.filter(([, { statuses }]) => statuses.size > 0)
      .flatMap(([tool, { within, seconds }]): Sample[] => [
        ...BUCKET_SECONDS.map((bound, index): Sample => [
          { tool, le: bound === Infinity ? "+Inf" : `${bound}` },
          within[index]!,
          "_bucket",
        ]),
        [{ tool }, seconds, "_sum"],
        [{ tool }, within.at(-1)!, "_count"],
      ]);
    const now = (
      status: Job["status"],
    ): Sample[] => [[{}, jobs.filter((job) => job.status === status).length]];
    return [
      family("calls_total", "counter", "Calls that ran.", by("status", "statuses")),
      family("call_duration_seconds", "histogram", "How long tools ran.", durations),
      family("refusals_total", "counter", "Calls that were refused.", by("code", "refusals")),
      family("calls_running", "gauge", "Calls that hold a slot.", now("running")),
      family("calls_queued", "gauge", "Calls that wait for a slot or a lock.", now("queued")),
      family(
        "approvals_waiting",
        "gauge",
        "Calls that wait for a person.",
        now("awaiting_approval"),
      ),
      family("login_failures_total", "counter", "Tokens that were not taken.", [[
        {},
        failedLogins,
      ]]),
      uncopied === undefined
        ? ""
        : family("ledger_uncopied", "gauge", "Records that the database lacks.", [[{}, uncopied]]),
      family("build_info", "gauge", "The version of toolclad.", [[{ version: VERSION }, 1]]),
    ].join("");
  }

  #of(tool: string): ToolCounts {
    let counts = this.#tools.get(tool);
    if (counts) return counts;
    counts = {
      statuses: new Map(),
      refusals: new Map(),
      within: BUCKET_SECONDS.map(() => 0),
      seconds: 0,
    };
    this.#tools.set(tool, counts);
    return counts;
  }
}

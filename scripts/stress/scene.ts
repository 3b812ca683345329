/** What each fault is played out in: a project of its own, a server, and two callers. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Envelope } from "../../mod.ts";
import { manifest } from "../bench/manifests.ts";
import { type Project, run, type Workspace } from "../bench/workspace.ts";
import { type Caller, connect } from "./client.ts";
import { type Server, type ServerOptions, startServer } from "./server.ts";
import { args, toolFiles } from "./tools.ts";

export const BEARERS = { busy: "busy-0123456789abcdef", other: "other-0123456789abcdef" };
const PATIENCE_MS = 120_000;

/** The build under test. */
export interface Bed {
  readonly workspace: Workspace;
  readonly cli: string[];
  /** What it needs of our environment. */
  readonly env?: Record<string, string>;
  onStart?(server: Server): void;
}

export interface Fault {
  /** The system programs that it needs. */
  readonly needs?: readonly string[];
  readonly tools?: Record<string, string>;
  readonly config?: string;
  readonly env?: Record<string, string>;
  /** Throws unless the server behaves. Gives a line about what was seen. */
  play(scene: Scene): Promise<string>;
}

export class Scene {
  readonly project: Project;
  /** Where the evidence root is seen from here, and what puts a command where the server is. */
  evidence: string;
  cliWrapper: readonly string[] = [];
  readonly #bed: Bed;
  readonly #callers: Caller[] = [];
  #server: Server | undefined;

  constructor(bed: Bed, { tools, config = "", env }: Fault) {
    const tokens = Object.entries(BEARERS).map(([name, token]) => `"${token}" = "${name}"\n`);
    this.#bed = bed;
    this.project = bed.workspace.project({
      ...toolFiles({ echo: manifest("echo", ["echo", "{token}"], { args }), ...tools }),
      "toolclad.toml": config,
      "tokens.toml": `[tokens]\n${tokens.join("")}`,
    });
    Object.assign(this.project.options.env, bed.env, env);
    this.evidence = this.project.evidence;
  }

  async start({ flags = [], ...options }: ServerOptions = {}): Promise<Server> {
    flags = ["--token-file", "tokens.toml", "--job-after", "600", ...flags];
    const server = await startServer(this.project, this.#bed.cli, { ...options, flags });
    this.#bed.onStart?.(server);
    return this.#server = server;
  }

  async connect(name: keyof typeof BEARERS = "busy"): Promise<Caller> {
    const caller = await connect(this.#server!.url, 2025, BEARERS[name]);
    this.#callers.push(caller);
    return caller;
  }

  /** Runs a command of toolclad that must succeed, and gives what it printed as JSON. */
  async cli(...words: string[]): Promise<Record<string, unknown>> {
    return JSON.parse(
      await run(this.project, [...this.cliWrapper, ...this.#bed.cli, ...words, "--json"]),
    );
  }

  /** A caller who has just come is served. */
  async expectService(): Promise<void> {
    const { results } = await ended(await this.connect("other"), "echo", "still-here", "success");
    assert.equal(results.raw_output, "still-here\n");
  }

  /** Says what was wrong with the server's end, if anything. */
  async close(): Promise<string | undefined> {
    await Promise.allSettled(this.#callers.map((caller) => caller.close()));
    if (await this.#server?.stop() === false) return "the server did not end well on SIGTERM";
    return this.#server?.complaints[0];
  }
}

/** The envelope of a call that must end with this status. */
export async function ended(
  caller: Caller,
  tool: string,
  token: Parameters<Caller["call"]>[1],
  status: Envelope["status"],
): Promise<Envelope> {
  const { envelope, text } = await caller.call(tool, token);
  assert.equal(envelope?.status, status, text.slice(0, 1000));
  return envelope!;
}

export async function until(what: string, condition: () => unknown): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !await condition(); await sleep(20)) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
  }
}

/** After any fault the server still serves, its ledger verifies, and it stops in good order. */
export async function endure(bed: Bed, fault: Fault): Promise<string> {
  const scene = new Scene(bed, fault);
  let summary: string;
  let complaint: string | undefined;
  try {
    summary = await fault.play(scene);
    await scene.expectService();
    await scene.cli("evidence", "verify");
  } finally {
    complaint = await scene.close();
  }
  assert.equal(complaint, undefined);
  return summary;
}

/** The catalogue's file tools, beside the official filesystem MCP server on Node. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { inRepo } from "../../build/repo.ts";
import { which } from "../../build/which.ts";
import { everydayProject, SERVE_CATALOGUE } from "../everyday.ts";
import { medians, timed } from "../rounds.ts";
import type { Figure, Row } from "../row.ts";
import { connect } from "../stdio_client.ts";

const OFFICIAL = inRepo("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

/** Our tool, its tool that gives the same facts, the path, and what both answers must hold. */
const PAIRS = [
  ["read_file", "read_text_file", "src/part3.js", /function step10\(/],
  ["list_files", "list_directory_with_sizes", "src", /part12\.js/],
] as const;

export const files: Row = async ({ workspace, cli }) => {
  const project = await everydayProject(workspace);
  const repo = join(project.dir, "repo");
  const ours = await connect(project, [...cli, ...SERVE_CATALOGUE]);
  const official = await connect(project, [which("node") ?? "node", OFFICIAL, repo]);
  try {
    const figures: Figure[] = [];
    for (const [tool, peer, path, expected] of PAIRS) {
      const callOurs = (): Promise<string> => ours.call(tool, { path });
      const callPeer = (): Promise<string> => official.call(peer, { path: join(repo, path) });
      const replies = [await callOurs(), await callPeer()];
      for (const reply of replies) assert.match(reply, expected);
      const [measured, base] = replies.map((reply) => countTokens(reply)) as [number, number];
      const times = await medians({ rounds: 300, warmUp: 100 }, {
        measured: timed(callOurs),
        base: timed(callPeer),
      });
      const against = { baseline: `its \`${peer}\``, target: 1 };
      figures.push(
        { work: `Time of \`${tool}\``, ...against, unit: "ms", ...times },
        { work: `Tokens of \`${tool}\``, ...against, unit: "tokens", measured, base },
      );
    }
    return figures;
  } finally {
    await Promise.all([ours.close(), official.close()]);
  }
};

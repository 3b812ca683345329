/** What a model pays, in o200k tokens, and whether the search finds what it asks for. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { EVERYDAY_CALLS, everydayProject, SERVE_CATALOGUE } from "../everyday.ts";
import { githubRequests, importGithub } from "../github.ts";
import type { Figure, Row } from "../row.ts";
import { connect } from "../stdio_client.ts";
import { run } from "../workspace.ts";

/** The catalogue's list with full replies, in version 0.1.0. */
const RELEASED_LIST_TOKENS = 13_554;

const tokensOf = (value: unknown): number => countTokens(JSON.stringify(value));

export const tokens: Row = async ({ workspace, cli }) => {
  const project = await everydayProject(workspace);
  const client = await connect(project, [...cli, ...SERVE_CATALOGUE]);
  try {
    const figures: Figure[] = [];
    for (const [tool, args, shell] of EVERYDAY_CALLS) {
      const printed = await run(project, ["/bin/sh", "-c", `cd repo && ${shell}`]);
      figures.push({
        work: `A compact reply of \`${tool}\``,
        baseline: `1.2 × \`${shell.replaceAll("|", "\\|")}\` + 30`,
        unit: "tokens",
        target: 1,
        measured: countTokens(await client.call(tool, args)),
        base: 1.2 * countTokens(printed) + 30,
      });
    }
    const measured = tokensOf((await client.request("tools/list")).tools);
    const work = "The catalogue's list of tools, compact";
    return [...figures, {
      work,
      baseline: "in version 0.1.0",
      unit: "tokens",
      target: 0.5,
      measured,
      base: RELEASED_LIST_TOKENS,
    }];
  } finally {
    await client.close();
  }
};

export const search: Row = async ({ workspace, cli }) => {
  const project = workspace.project();
  await importGithub(join(project.dir, "tools"));
  const client = await connect(project, [
    ...cli,
    "serve",
    "--discover",
    "search",
    "--replies",
    "compact",
  ]);
  const find = async (query: string): Promise<string[]> =>
    JSON.parse(await client.call("toolclad_find_tools", { query })).tools.map((
      tool: { name: string },
    ) => tool.name);
  try {
    // The first search builds the index.
    assert.deepEqual((await find("issues_create"))[0], "issues_create");
    const figures: Figure[] = [];
    const times: number[] = [];
    for (const [which, file] of [["", undefined], ["held-out ", "github_requests_held_out.tsv"]]) {
      const requests = githubRequests(file);
      let measured = 0;
      for (const [request, tool] of requests) {
        const attempts = [];
        for (let round = 0; round < 3; round++) {
          const start = performance.now();
          if (!(await find(request)).includes(tool) && round === 0) measured++;
          attempts.push(performance.now() - start);
        }
        times.push(attempts.sort((a, b) => a - b)[1]!);
      }
      const work = `Searches of GitHub's tools without the right one in the first five`;
      figures.push({
        work,
        baseline: `${which}model-labelled requests`,
        unit: "misses",
        target: 0.2,
        measured,
        base: requests.length,
      });
    }
    const listed = tokensOf((await client.request("tools/list")).tools);
    return [
      ...figures,
      {
        work: "The slowest of those searches, over stdio",
        baseline: "10 ms",
        unit: "ms",
        target: 1,
        measured: Math.max(...times),
        base: 10,
      },
      {
        work: "The list of tools with `--discover search`",
        baseline: "1,000 tokens",
        unit: "tokens",
        target: 1,
        measured: listed,
        base: 1000,
      },
    ];
  } finally {
    await client.close();
  }
};

import { testWith } from "../support/needs.ts";
import { testWithPostgres } from "../support/postgres.ts";
import type { Group } from "./bench.ts";
import { api } from "./cases/api.ts";
import { files } from "./cases/files.ts";
import { git } from "./cases/git.ts";
import { hostileGit } from "./cases/git_hostile.ts";
import { host } from "./cases/host.ts";
import { network } from "./cases/network.ts";
import { postgres } from "./cases/postgres.ts";
import { queries } from "./cases/queries.ts";
import { oddApi, oddNetwork } from "./doubts/network.ts";
import { oddFiles } from "./doubts/files.ts";
import { oddGit } from "./doubts/git.ts";
import { oddHost } from "./doubts/host.ts";
import { oddPostgres, oddQueries } from "./doubts/queries.ts";

/** What each tool is for. Every version of the catalogue must pass these. */
export const EVERYDAY = { api, files, git, hostileGit, host, network, postgres, queries };

/** Inputs on which a program's answer is easily misread. */
const DOUBTS = { oddApi, oddFiles, oddGit, oddHost, oddNetwork, oddPostgres, oddQueries };

export const GROUPS = { ...EVERYDAY, ...DOUBTS };

/** Runs each case of a group through `step`. */
export async function runGroup(
  group: Group,
  sandbox: boolean,
  step: (tool: string, body: () => Promise<void>) => Promise<unknown>,
) {
  await using stack = new AsyncDisposableStack();
  const bench = await group.open(Object.keys(group.cases), sandbox, stack);
  for (const [tool, body] of Object.entries(group.cases)) await step(tool, () => body(bench));
}

/** A test that needs what a group needs. */
export function testOf(
  { programs }: Group,
  name: string,
  body: (t: Deno.TestContext) => Promise<void>,
) {
  (programs.includes("psql") ? testWithPostgres : testWith)(programs, name, body);
}

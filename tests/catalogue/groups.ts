import type { Group } from "./bench.ts";
import { api } from "./cases/api.ts";
import { files } from "./cases/files.ts";
import { git } from "./cases/git.ts";
import { hostileGit } from "./cases/git_hostile.ts";
import { host } from "./cases/host.ts";
import { network } from "./cases/network.ts";
import { postgres } from "./cases/postgres.ts";
import { queries } from "./cases/queries.ts";

export const GROUPS = { api, files, git, hostileGit, host, network, postgres, queries };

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

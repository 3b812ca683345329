/** Everyday calls of the catalogue, each with the shell command that gives the same facts. */
import { inRepo } from "../build/repo.ts";
import { type Project, run, type Workspace } from "./workspace.ts";

/** The arguments that serve the catalogue in an {@link everydayProject}. */
export const SERVE_CATALOGUE = [
  ...["serve", inRepo("examples/tools")],
  ...["--replies", "compact", "--root", "workspace=repo"],
];

export const EVERYDAY_CALLS: readonly [tool: string, args: object, shell: string][] = [
  ["git_status", { path: "docs" }, "git status -sb docs"],
  ["git_status", {}, "git status -sb"],
  ["git_log", { max_count: 10 }, "git log -10 --format='%h %an %aI %s'"],
  ["git_diff", {}, "git diff"],
  ["git_show", { revision: "HEAD" }, "git show"],
  [
    "git_branches",
    {},
    "git branch --format='%(refname:short) %(objectname:short) %(committerdate:iso-strict) %(subject)'",
  ],
  ["read_file", { path: "src/part3.js" }, "cat src/part3.js"],
  ["tail_file", { path: "src/part4.js", lines: 20 }, "tail -n 20 src/part4.js"],
  ["rg_search", { pattern: "function step1\\(" }, "rg -n 'function step1\\(' ."],
  ["list_files", { path: "src" }, "find src -mindepth 1 -printf '%y %s %p\\n'"],
  ["count_lines", { files: ["src/part1.js", "src/part2.js"] }, "wc -l src/part1.js src/part2.js"],
  [
    "sqlite_query",
    { database: "shop.db", query: "SELECT * FROM orders" },
    "sqlite3 -header shop.db 'SELECT * FROM orders'",
  ],
];

const MAKE_REPOSITORY = `set -e
git init -q -b main repo && cd repo && mkdir src docs && echo Notes > docs/notes.md
git config user.name "A Developer" && git config user.email developer@example.com
export GIT_AUTHOR_DATE=2025-01-31T12:00:00+01:00 GIT_COMMITTER_DATE=2025-01-31T12:00:00+01:00
for part in $(seq 12); do
  for step in $(seq 10); do
    printf 'export function step%s(order) {\\n  return order.total * %s;\\n}\\n' $step $part
  done > src/part$part.js
  git add . && git commit -qm "Work out the totals of part $part"
done
git branch feature/discounts HEAD~2 && git branch fix/rounding HEAD~5
sed -i 's/total \\* 1;/total;/' src/part1.js && echo '// More to come.' >> src/part2.js
sqlite3 shop.db "CREATE TABLE orders AS SELECT value AS id, 'customer ' || value AS customer,
  value * 12.5 AS total, 'shipped' AS state FROM generate_series(1, 20)"`;

/** A project whose folder `repo` is a small repository with a few changes and a database. */
export async function everydayProject(workspace: Workspace): Promise<Project> {
  const project = workspace.project();
  await run(project, ["/bin/sh", "-c", MAKE_REPOSITORY]);
  return project;
}

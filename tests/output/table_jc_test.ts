/** `table` on real programs' output, against jc, which has a parser written for each program. */
import assert from "node:assert/strict";
import { testWith } from "../support/needs.ts";
import { rows } from "./support.ts";

async function run([program, ...args]: string[], input = "") {
  const env = { LC_ALL: "C.UTF-8", COLUMNS: "200" };
  const options = { args, env, stdin: "piped", stdout: "piped", stderr: "null" } as const;
  const child = new Deno.Command(program, options).spawn();
  const written = new Blob([input]).stream().pipeTo(child.stdin);
  const [{ stdout }] = await Promise.all([child.output(), written]);
  return new TextDecoder().decode(stdout);
}

const jc = async (parser: string, output: string) =>
  JSON.parse(await run(["jc", "--raw", "--quiet", `--${parser}`], output));

interface Comparison {
  argv: string[];
  parser: string;
  /** jc's names for our keys, where they differ. */
  names?: Record<string, string>;
  /** Undoes what jc does to a row beyond reading it. */
  restore?: (row) => object;
}

const endpoint = (row, side: string) =>
  `${row[`${side}_address`]}${row.interface && side === "local" ? `%${row.interface}` : ""}:` +
  (row[`${side}_port`] ?? row.peer_portprocess);

const COMPARISONS: Comparison[] = [
  { argv: ["df"], parser: "df" },
  { argv: ["df", "-hT"], parser: "df" },
  { argv: ["df", "-i"], parser: "df" },
  { argv: ["ps", "aux"], parser: "ps", restore: (row) => ({ ...row, tty: row.tty ?? "?" }) },
  { argv: ["ps", "-ef"], parser: "ps", restore: (row) => ({ ...row, tty: row.tty ?? "?" }) },
  { argv: ["lsblk", "--list", "--all", "-o", "NAME,MAJ:MIN,RM,SIZE,RO,TYPE"], parser: "lsblk" },
  { argv: ["free"], parser: "free", names: { column_1: "type" }, restore: labelled },
  { argv: ["lsof", "-nP", "-p", `${Deno.pid}`, "-a", "-d", "cwd,rtd,txt,mem"], parser: "lsof" },
  { argv: ["findmnt", "--list"], parser: "findmnt" },
  {
    argv: ["ss", "-tuln"],
    parser: "ss",
    restore: (row) => ({
      ...row,
      local_address_port: endpoint(row, "local"),
      peer_address_port: endpoint(row, "peer"),
    }),
  },
];

function labelled(row) {
  return { ...row, type: `${row.type}:` };
}

/** jc leaves `%` in a key until it also converts the values. */
const PERCENTS = {
  use_percent: "use%",
  iuse_percent: "iuse%",
  cpu_percent: "%cpu",
  mem_percent: "%mem",
};

function assertSame(
  ours,
  theirs,
  { names = PERCENTS, restore = (row) => row }: Partial<Comparison>,
) {
  assert.ok(ours.length > 0);
  const keys = Object.keys(ours[0]);
  const restored = theirs.map(restore);
  const expected = restored.map((row) =>
    Object.fromEntries(keys.map((key) => [key, (row[names[key] ?? key] ?? "").trim()]))
  );
  assert.deepEqual(ours, expected);
}

for (const comparison of COMPARISONS) {
  const { argv, parser } = comparison;
  const name = `table reads ${argv.slice(0, 2).join(" ")} as jc does`;
  testWith(["jc", argv[0]], name, async () => {
    using _listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const output = await run(argv);
    const ours = await rows("table", output);
    assertSame(ours, await jc(parser, output), comparison);
  });
}

testWith(["findmnt"], "table reads the tree of findmnt as its own JSON has it", async () => {
  const flat = (mounts) => mounts.flatMap((mount) => [mount, ...flat(mount.children ?? [])]);
  const { filesystems } = JSON.parse(await run(["findmnt", "--json"]));
  const ours = await rows("table", await run(["findmnt", "--notruncate"]));
  assert.deepEqual(
    ours.map(({ target, fstype }) => [target.replace(/^[^/]*/, ""), fstype]),
    flat(filesystems).map(({ target, fstype }) => [target, fstype]),
  );
});

testWith(["jc"], "table reads w as jc does", async () => {
  // Recorded, since a test machine has no one logged in.
  const output = ` 10:14:02 up 3 days,  2:01,  2 users,  load average: 0.08, 0.03, 0.01
USER     TTY      FROM             LOGIN@   IDLE   JCPU   PCPU WHAT
root     tty1     -                Tue08    3days  0.04s  0.02s -bash
deploy   pts/0    192.0.2.10       10:13    2.00s  0.11s  0.01s vim /etc/my app.conf
`;
  const ours = await rows({ format: "table", table: { skip_lines: 1 } }, output);
  assertSame(ours, await jc("w", output), { names: { login: "login_at" } });
});

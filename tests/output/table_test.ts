import assert from "node:assert/strict";
import * as fc from "fast-check";
import { assertUnreadable, compile, read, rows } from "./support.ts";

const text = (...lines: string[]) => `${lines.join("\n")}\n`;
const withKeys = (table) => ({ format: "table", table });

/** The keys and then each row, with `|` between the cells. */
async function grid(output: string, table?) {
  const found = await rows(table ? withKeys(table) : "table", output);
  return [Object.keys(found[0]), ...found.map(Object.values)].map((cells) => cells.join("|"));
}

const LAYOUTS: Record<string, [printed: string[], read: string[]]> = {
  "a heading of two words above short values": [[
    "Filesystem     1K-blocks  Used Available Use% Mounted on",
    "/dev/vda           26421 26816     79574  26% /mnt/my disk",
  ], [
    "filesystem|1k_blocks|used|available|use_percent|mounted_on",
    "/dev/vda|26421|26816|79574|26%|/mnt/my disk",
  ]],
  "spaces inside cells, and empty ones": [[
    "CONTAINER ID   IMAGE     COMMAND             CREATED       STATUS       PORTS    NAMES",
    '4c01db0b339c   ubuntu    "bash -c  sleep"    2 hours ago   Up 2 hours            web',
    'd7886598dbe2   redis:7   "redis-server --"   3 days ago    Exited (0)   80/tcp   db',
  ], [
    "container_id|image|command|created|status|ports|names",
    '4c01db0b339c|ubuntu|"bash -c  sleep"|2 hours ago|Up 2 hours||web',
    'd7886598dbe2|redis:7|"redis-server --"|3 days ago|Exited (0)|80/tcp|db',
  ]],
  "headings of two words that no value reaches": [[
    "NAME    RESTARTS      NOMINATED NODE   READINESS GATES",
    "web-1   3 (5m ago)    <none>           <none>",
  ], ["name|restarts|nominated_node|readiness_gates", "web-1|3 (5m ago)|<none>|<none>"]],
  "columns that are empty in every row": [[
    "NAME  FSTYPE LABEL  SIZE RO TYPE MOUNTPOINTS",
    "zram0                 0B  0 disk ",
  ], ["name|fstype|label|size|ro|type|mountpoints", "zram0|||0B|0|disk|"]],
  "numbers that overflow and push the rest aside": [[
    "USER       PID %CPU %MEM    VSZ   RSS TTY      STAT START   TIME COMMAND",
    "root         1  0.1  0.0  69384 19684 ?        Ss   09:23   0:01 /sbin/init  splash",
    "www      12345 1200 10.5 1459617792 3145728 pts/10 Sl+ 09:23 1234:56 java -jar a b",
  ], [
    "user|pid|cpu_percent|mem_percent|vsz|rss|tty|stat|start|time|command",
    "root|1|0.1|0.0|69384|19684|?|Ss|09:23|0:01|/sbin/init  splash",
    "www|12345|1200|10.5|1459617792|3145728|pts/10|Sl+|09:23|1234:56|java -jar a b",
  ]],
  "a name that overflows, before an empty cell": [[
    "NAME       OWNER      NOTE",
    "a          ann        first one",
    "a-very-long-name            second one",
    "another-long-name bob        third one",
  ], [
    "name|owner|note",
    "a|ann|first one",
    "a-very-long-name||second one",
    "another-long-name|bob|third one",
  ]],
  "a first cell on a line of its own": [[
    "Filesystem           1K-blocks Mounted on",
    "/dev/mapper/a-very-long-volume",
    "                           100 /srv",
  ], ["filesystem|1k_blocks|mounted_on", "/dev/mapper/a-very-long-volume|100|/srv"]],
  "a column with no heading, and short rows": [[
    "          total    used  buff/cache",
    "Mem:       2468     606         664",
    "Swap:         0       0",
  ], ["column_1|total|used|buff_cache", "Mem:|2468|606|664", "Swap:|0|0|"]],
  "cells that are aligned on a colon, and headings that touch": [[
    "State  Recv-Q Send-Q Local Address:Port Peer Address:PortProcess",
    'LISTEN 0      128          0.0.0.0:22        0.0.0.0:*   users:(("a b",pid=1))',
    "ESTAB  0      0                  * 2785            * 278",
  ], [
    "state|recv_q|send_q|local_address_port|peer_address_port|process",
    'LISTEN|0|128|0.0.0.0:22|0.0.0.0:*|users:(("a b",pid=1))',
    "ESTAB|0|0|* 2785|* 278|",
  ]],
  "tabs": [
    ["NAME\tUPDATED            \tAPP VERSION", "web \t2025-01-31 10:00:00\t1.16.0"],
    ["name|updated|app_version", "web|2025-01-31 10:00:00|1.16.0"],
  ],
  "a rule, a blank line and a repeated header": [
    ["Full Name Age", "--------- ---", "Anna Berg  31", "", "Full Name Age", "Li          4"],
    ["full_name|age", "Anna Berg|31", "Li|4"],
  ],
  "right-aligned cells with spaces": [
    [
      "UNIT             PASSED NEXT",
      "a.timer 1 day 2h 3m ago Fri 10:00",
      "b.timer          5s ago Sat 11:00",
    ].map((line) => line.replace("timer ", "timer  ").replace("UNIT ", "UNIT  ")),
    [
      "unit|passed|next",
      "a.timer|1 day 2h 3m ago|Fri 10:00",
      "b.timer|5s ago|Sat 11:00",
    ],
  ],
  "a right-aligned date one space from a number": [[
    "  PID                  STARTED COMMAND",
    "32132 Fri Dec 25 09:51:10 2026 a b",
    "  321 Sat Dec  5 09:51:10 2026 c",
  ], [
    "pid|started|command",
    "32132|Fri Dec 25 09:51:10 2026|a b",
    "321|Sat Dec  5 09:51:10 2026|c",
  ]],
  "a number that reaches back beneath another heading": [
    ["PRI ADDR SZ WCHAN", " 80 -     0 -", " 70 - 17956 -", " 80 - 4756060 x"],
    ["pri|addr|sz|wchan", "80|-|0|-", "70|-|17956|-", "80|-|4756060|x"],
  ],
  "a long value beneath a heading of two words": [
    ["IDX BOOT ID      FIRST", "", "  0 94111845032b Fri 2026-12-25"],
    ["idx|boot_id|first", "0|94111845032b|Fri 2026-12-25"],
  ],
  "narrow columns that all overflow": [
    [" r  b   free   in   cs us sy", " 5  0 23684804 11206 123392  7  4"],
    ["r|b|free|in|cs|us|sy", "5|0|23684804|11206|123392|7|4"],
  ],
  "padding by screen width": [
    ["NAME     TAG SIZE", "日本語名        1", "é        x      2"],
    ["name|tag|size", "日本語名||1", "é|x|2"],
  ],
  "padding by bytes": [
    ["NAME         TAG SIZE", "日本語名        1", "é           x      2"],
    ["name|tag|size", "日本語名||1", "é|x|2"],
  ],
};

for (const [name, [printed, expected]] of Object.entries(LAYOUTS)) {
  Deno.test(`table: ${name}`, async () => {
    assert.deepEqual(await grid(text(...printed)), expected);
    assert.deepEqual(await grid(`\ufeff${printed.join("\r\n")}`), expected);
  });
}

Deno.test("table: no rows", async () => {
  for (const output of ["", "\n", "PID TTY\n"]) assert.deepEqual(await rows("table", output), []);
});

Deno.test("table: what is ambiguous is an error that names the cure", async () => {
  const names = text("FULL NAME     AGE", "John Smith    31", "Alexander Wu  40");
  await assertUnreadable("table", names, /'FULL NAME' may be one heading or two; name the columns/);
  assert.deepEqual(await grid(names, { columns: ["full_name", "Age"] }), [
    "full_name|age",
    "John Smith|31",
    "Alexander Wu|40",
  ]);
  const overflow = text("NAME     NOTE", "a        b c", "my longer name d e");
  await assertUnreadable("table", overflow, /which columns the words of line 3 are in/);
  const pushed = text("USER    PID CMD", "root      1 init", "longuser    5 sleep 9");
  await assertUnreadable("table", pushed, /line 3/);
  const footer = text("UNIT   STATE", "a      up", "", "1 loaded units listed.");
  await assertUnreadable("table", footer, /line 4 follows a blank line/);
  const titled = text(" 09:42:00 up 18 min,  1 user", "USER  TTY", "ann   pts/0");
  await assertUnreadable("table", titled, /may be a title or a row; set skip_lines/);
  assert.deepEqual(await grid(titled, { skip_lines: 1 }), ["user|tty", "ann|pts/0"]);
});

Deno.test("table: the manifest names the columns", async () => {
  const df = text("Filesystem Use% Mounted on", "/dev/vda    26% /a b");
  const columns = ["device", "used", "mount"];
  assert.deepEqual(await grid(df, { columns }), ["device|used|mount", "/dev/vda|26%|/a b"]);
  await assertUnreadable(withKeys({ columns: ["a", "b"] }), df, /has 3 columns, not 2/);
  const bare = { header: false, columns: ["pid", "command"] };
  assert.deepEqual(await grid("  1 a  b\n22 c\n", bare), ["pid|command", "1|a  b", "22|c"]);
  await assertUnreadable(withKeys(bare), "1 a\n2\n", /line 2 has 1 cell for 2 columns/);
  assert.match(compile(withKeys({ header: false })).faults["output.table.header"], /need names/);
  assert.match(compile(withKeys({ columns: ["a", "a"] })).faults["output.table.columns"], /twice/);
});

Deno.test("table: a repeated heading is renamed, with a warning", async () => {
  const { results, warnings } = await read("table", text("ID  ID", "1   2"));
  assert.deepEqual(results.parsed_output, [{ id: "1", id_2: "2" }]);
  assert.match(warnings[0], /id_2/);
});

Deno.test("table: cells take the schema's types, and a cut row is dropped", async () => {
  const items = { properties: { size: { type: ["integer", "null"] } } };
  const section = { format: "table", schema: { properties: { parsed_output: { items } } } };
  const output = "ZIP    SIZE\n02134    12\n02135\n02136   1";
  assert.deepEqual(await rows(section, output, { truncated: true }), [
    { zip: "02134", size: 12 },
    { zip: "02135", size: null },
  ]);
});

Deno.test("table: rows past those that the layout is learned from", async () => {
  const found = await rows("table", `NAME  PID CMD\n${"a       1 b c\n".repeat(2500)}longname 2 d`);
  assert.equal(found.length, 2501);
  assert.deepEqual(found.at(-1), { name: "longname", pid: "2", cmd: "d" });
});

const word = (most: number) => fc.stringMatching(new RegExp(`^[a-z0-9]{1,${most}}$`));
const phrase = fc.array(word(5), { minLength: 1, maxLength: 3 }).map((words) => words.join(" "));
const HEADINGS = ["NAME", "ID", "STATUS", "SIZE", "OWNER", "MESSAGE"];

function print(cells: string[][], widths: number[], right: boolean[], gutter: number) {
  const pad = (cell, at) => right[at] ? cell.padStart(widths[at]) : cell.padEnd(widths[at]);
  return text(...cells.map((row) => row.map(pad).join(" ".repeat(gutter))));
}

const tables = (cell, fewestRows: number) =>
  fc.integer({ min: 2, max: 6 }).chain((count) =>
    fc.record({
      right: fc.array(fc.boolean(), { minLength: count - 1, maxLength: count - 1 }),
      body: fc.array(
        fc.tuple(word(8), ...Array(count - 2).fill(cell), phrase),
        { minLength: fewestRows, maxLength: 8 },
      ),
    })
  );

Deno.test("table: any table that is sized to its cells is read back", async () => {
  const cell = fc.oneof(word(8), phrase, fc.constant(""));
  await fc.assert(
    fc.asyncProperty(tables(cell, 1), async ({ right, body }) => {
      const all = [HEADINGS.slice(0, body[0].length), ...body];
      const widths = all[0].map((_, at) => Math.max(...all.map((row) => row[at].length)));
      const found = await rows("table", print(all, widths, right, 2));
      assert.deepEqual(found.map(Object.values), body);
    }),
    { seed: 17, numRuns: 1500 },
  );
});

Deno.test("table: a row that overflows fixed widths is read rightly or refused", async () => {
  let refused = 0;
  const overflow = fc.tuple(fc.nat(4), fc.integer({ min: 9, max: 24 }), fc.constantFrom(1, 2));
  await fc.assert(
    fc.asyncProperty(tables(word(8), 3), overflow, async ({ right, body }, [at, size, gutter]) => {
      const wide = body[0].with(at % right.length, "x".repeat(size));
      const all = [HEADINGS.slice(0, wide.length), ...body, wide];
      const parsed = await read("table", print(all, wide.map(() => 8), right, gutter));
      if (parsed.status !== "success") return void refused++;
      assert.deepEqual(parsed.results.parsed_output.map(Object.values), all.slice(1));
    }),
    { seed: 17, numRuns: 1500 },
  );
  assert.ok(refused < 45, `${refused} of 1500 were refused`);
});

Deno.test("cells that single tabs part need not line up", async () => {
  assert.deepEqual(
    await grid(text("NAME\tSTATE\tUP FOR", "web\t\t3 days", "database-primary\tstopped\t44")),
    ["name|state|up_for", "web||3 days", "database-primary|stopped|44"],
  );
});

Deno.test("a layout that is not aligned columns is an error, not a guess", async () => {
  for (
    const [printed, why] of [
      [text(" id | name", "----+------", "  1 | a", "(1 row)"), /drawn with lines/],
      [text("+----+----+", "| id | nm |", "+----+----+", "| 1  | a  |"), /drawn with lines/],
      [
        text("lo    UNKNOWN  127.0.0.1/8 ::1/128", "eth0  UP       192.0.2.7/24"),
        /may be a title or a row/,
      ],
      ["A  B\r1  2\r", /carriage return/],
      [text("NAME\tSTATE\tAGE", "web\trunning", "database-primary\tstopped\t44"), /tabs of line 3/],
    ]
  ) await assertUnreadable("table", printed, why);
});

import assert from "node:assert/strict";
import { eventually } from "../../support/project.ts";
import { type Agent, assertHas } from "./agent.ts";
import { type Machine, MACHINE_ID } from "./machine.ts";

const OLD_BOOT = "11111111111111111111111111111111";

/** An entry in the journal's export format, with its message in the binary form. */
function exported(time: string, message: string | number[], fields: string) {
  const bytes = Buffer.from(message as string);
  const size = Buffer.alloc(8);
  size.writeUInt32LE(bytes.length);
  const micros = Date.parse(time) * 1000 + 7;
  const head = `__REALTIME_TIMESTAMP=${micros}\n__MONOTONIC_TIMESTAMP=${micros}\n` +
    `_BOOT_ID=${OLD_BOOT}\n${fields.replaceAll(" ", "\n")}\nMESSAGE\n`;
  return Buffer.concat([Buffer.from(head), size, bytes, Buffer.from("\n\n")]);
}

const SHOP = "_SYSTEMD_UNIT=shop.service SYSLOG_IDENTIFIER=shop _PID=42";
const ODD = 'two\nlines, "quoted" \\ é ,"MESSAGE":[65]';
const ENTRIES = [
  exported("2000-02-29T23:59:59Z", "started", `${SHOP} PRIORITY=6`),
  exported("2024-02-29T12:00:00Z", "Disk is full", `${SHOP} PRIORITY=3`),
  exported("2024-03-01T00:00:00Z", ODD, `${SHOP} PRIORITY=6`),
  exported("2024-12-31T23:00:00Z", '\x1b[31m"rød"\\\x1b[0m', `${SHOP} PRIORITY=4`),
  exported("2025-01-01T00:00:00Z", [0x63, 0xe9], "_SYSTEMD_UNIT=latin.service"),
  exported("2025-01-02T00:00:00Z", "x".repeat(5000), "SYSLOG_IDENTIFIER=long"),
  exported("2025-01-03T00:00:00Z", "Out of memory", "_TRANSPORT=kernel PRIORITY=3"),
];

export async function checkJournal(t: Deno.TestContext, machine: Machine, agent: Agent) {
  const { ask, fails, refuses } = agent;
  const messages = async (args, tool = "journal.query") =>
    (await ask(tool, args)).entries.map(({ message }) => message);
  const unit = "shop";
  machine.write("var/old.export", Buffer.concat(ENTRIES));
  await machine.sh(`mkdir -p /var/log/journal/${MACHINE_ID}
    /usr/lib/systemd/systemd-journal-remote -o /var/log/journal/${MACHINE_ID}/old.journal - \
      < /var/old.export`);

  await t.step("by unit, newest first, with exact text and times", async () => {
    const { entries, more } = await ask("journal.query", { unit });
    assert.equal(more, false);
    assert.deepEqual(entries.map(({ time, message }) => [time, message]), [
      ["2024-12-31 23:00:00.000007 UTC", '\x1b[31m"rød"\\\x1b[0m'],
      ["2024-03-01 00:00:00.000007 UTC", ODD],
      ["2024-02-29 12:00:00.000007 UTC", "Disk is full"],
      ["2000-02-29 23:59:59.000007 UTC", "started"],
    ]);
    assertHas(entries[2], { priority: 3, unit: "shop.service", program: "shop", pid: 42 });
    assert.deepEqual(await messages({ program: "long" }), ["x".repeat(5000)]);
    const latin = await ask("journal.query", { unit: "latin" }, /not valid UTF-8/);
    assert.equal(latin.entries[0].message, "c\ufffd");
  });

  await t.step("by priority, time and pattern", async () => {
    assert.deepEqual(await messages({ unit, priority: "err" }), ["Disk is full"]);
    const day = { since: "2024-02-29", until: "2024-03-01" };
    assert.deepEqual(await messages(day), ["Disk is full"]);
    assert.deepEqual(await messages({ pattern: "^disk (is|was) full$", limit: 1 }), [
      "Disk is full",
    ]);
    const first = await ask("journal.query", { unit, limit: 3 });
    assert.equal(first.more, true);
    const until = first.entries[2].time;
    assert.deepEqual(await messages({ unit, until }), ["Disk is full", "started"]);
    assert.equal((await ask("journal.query", { unit, limit: 4 })).more, false);
  });

  await t.step("what a running unit writes, and more than a pipe holds", async () => {
    await machine.addUnits({ "loud.service": "[Service]\nExecStart=/usr/bin/seq 900\n" });
    await machine.sh("systemctl start loud");
    const args = { program: "seq", since: "10 min ago", boot: 0, limit: 2 };
    await eventually(async () => (await messages(args))[0] === "900");
    assert.equal((await ask("journal.query", args)).more, true);
  });

  await t.step("boots and the kernel's log", async () => {
    const { boots, total } = await ask("journal.boots");
    assert.deepEqual([total, boots[0].boot], [2, 0]);
    const [first, last] = ["2000-02-29 23:59:59 UTC", "2025-01-03 00:00:00 UTC"];
    assert.deepEqual(boots[1], { boot: -1, id: OLD_BOOT, first, last });
    assert.deepEqual(await messages({ boot: -1 }, "journal.kernel"), ["Out of memory"]);
    assert.deepEqual(await messages({}, "journal.kernel"), []);
  });

  await t.step("nothing found is no failure, and a failure is not nothing found", async () => {
    const none = { entries: [], more: false };
    assert.deepEqual(await ask("journal.query", { unit: "nope" }), none);
    await fails("journal.query", { unit: "nope*" }, /matches that glob/);
    assert.deepEqual(await ask("journal.query", { pattern: "-no such text" }), none);
    await fails("journal.query", { pattern: "(" }, /Bad pattern/);
    await fails("journal.query", { since: "2025-13-45" }, /Failed to parse/);
    await fails("journal.query", { since: "2025-01-02", until: "2025-01-01" }, /must be before/);
    await fails("journal.query", { boot: -5 }, /no such boot/);
    await refuses("journal.query", { since: "last tuesday" }, /A time in UTC/);
  });

  await t.step("a damaged file is a warning", async () => {
    const folder = `/var/log/journal/${MACHINE_ID}`;
    await machine.sh(`head -c 4096 ${folder}/old.journal > ${folder}/cut.journal`);
    const { entries } = await ask("journal.query", { unit }, /may be missing/);
    assert.equal(entries.length, 4);
    await machine.sh(`rm ${folder}/cut.journal`);
  });
}

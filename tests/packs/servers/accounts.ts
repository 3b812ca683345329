import assert from "node:assert/strict";
import type { Agent } from "./agent.ts";
import type { Machine } from "./machine.ts";

const LONG = "deploy-with-a-long-name";

/** A record as `utmpdump` prints it. */
const record = (type: number, user: string, line: string, from: string, time: string) =>
  `[${type}] [00100] [ts/0] [${user.padEnd(8)}] [${line.padEnd(12)}] [${from.padEnd(20)}] ` +
  `[0.0.0.0        ] [2025-01-${time}:00,000000+00:00]\n`;

export async function checkAccounts(t: Deno.TestContext, machine: Machine, { ask, fails }: Agent) {
  machine.write(
    "etc/passwd",
    `root:x:0:0:root:/root:/bin/sh
${LONG}:a-hash:1000:1000:Zoë O'Deploy,,,:/home/my deploy:/bin/bash
backup$:x:4000000000:27:::\n`,
  );
  machine.write("etc/group", `root:x:0:\nsudo:a-hash:27:${LONG}\nempty:x:28:\n`);
  machine.write("etc/shadow", `${LONG}:a-hash:20119:1:90:7:::\nbackup$:!:0::::::\n`);

  await t.step("users and groups, with no hash", async () => {
    const deploy = {
      name: LONG,
      uid: 1000,
      gid: 1000,
      full_name: "Zoë O'Deploy,,,",
      home: "/home/my deploy",
      shell: "/bin/bash",
      groups: [{ name: null, gid: 1000 }, { name: "sudo", gid: 27 }],
    };
    assert.deepEqual(await ask("accounts.user", { user: LONG }), deploy);
    assert.deepEqual(await ask("accounts.user", { user: "1000" }), deploy);
    const { users, total } = await ask("accounts.users");
    assert.equal(total, 3);
    assert.deepEqual(users[2], { name: "backup$", uid: 4000000000, home: "", shell: "" });
    assert.deepEqual(await ask("accounts.group", { group: "sudo" }), {
      name: "sudo",
      gid: 27,
      members: ["backup$", LONG],
      total: 2,
    });
    assert.deepEqual((await ask("accounts.group", { group: "28" })).members, []);
    await fails("accounts.user", { user: "no one; $(id)" }, /no such user/);
    await fails("accounts.group", { group: "nope" }, /no such group/);
  });

  await t.step("logins", async () => {
    await fails("accounts.logins", {}, /cannot open/);
    machine.write(
      "var/wtmp.txt",
      record(2, "reboot", "~", "6.1.0", "30T08:00") +
        record(7, LONG, "pts/0", "2001:db8::1234:5678:9abc", "30T09:00") +
        record(8, "", "pts/0", "", "31T10:30") + record(7, "root", "tty1", "", "31T11:00"),
    );
    await machine.sh("utmpdump --reverse < /var/wtmp.txt > /var/log/wtmp");
    const at = (time: string) => `2025-01-${time}:00+00:00`;
    const { logins, recorded_since } = await ask("accounts.logins");
    assert.equal(recorded_since, at("30T08:00"));
    assert.deepEqual(logins.map(Object.values), [
      ["root", "tty1", null, at("31T11:00"), "gone - no logout"],
      [LONG, "pts/0", "2001:db8::1234:5678:9abc", at("30T09:00"), at("31T10:30")],
      ["reboot", "system boot", "6.1.0", at("30T08:00"), "still running"],
    ]);
    assert.deepEqual((await ask("accounts.logins", { user: LONG })).logins, [logins[1]]);
    assert.deepEqual((await ask("accounts.logins", { limit: 1 })).logins, [logins[0]]);
    assert.deepEqual((await ask("accounts.logins", { user: "nope" })).logins, []);
  });

  await t.step("password age", async () => {
    assert.deepEqual(await ask("accounts.password_age", { user: LONG }), {
      last_changed: "Jan 31, 2025",
      password_expires: "May 01, 2025",
      password_inactive: "never",
      account_expires: "never",
      min_days: 1,
      max_days: 90,
      warning_days: 7,
    });
    const forced = await ask("accounts.password_age", { user: "backup$" });
    assert.equal(forced.last_changed, "password must be changed");
    await fails("accounts.password_age", { user: "nope" }, /does not exist/);
  });
}

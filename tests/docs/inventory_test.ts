/** The guide from an inventory to an agent, with one private sshd as all three hosts. */
import assert from "node:assert/strict";
import { startSshd, testWithSshd } from "../support/sshd.ts";
import { connectAsSaved, readerOf } from "./reader.ts";

const PAGE = "docs/guides/inventory.md";

testWithSshd(["findmnt"], "the guide from an inventory to an agent works as written", async () => {
  await using sshd = await startSshd();
  // The server's file takes the place of ~/.ssh/config, and only root could make `deploy`.
  await using reader = readerOf(PAGE, {
    own: { deploy: "dash" },
    programs: { ssh: `exec /usr/bin/ssh -F ${sshd.config} "$@"` },
  });
  await reader.follow("ssh deploy@");
  await reader.save("toolclad.toml", sshd.toml);
  await reader.follow("evidence list");

  await using agent = await connectAsSaved(reader, ".mcp.json");
  const [tool, ...others] = await agent.tools();
  assert.equal(tool.name, "disk_free");
  assert.deepEqual(others.map(({ name }) => name.split("_")[0]), Array(3).fill("toolclad"));
  assert.deepEqual(
    tool.inputSchema.properties.on.items.enum,
    ["web", "db", "all", "watched", "web1", "web2", "db1"],
  );

  const logins = sshd.logins();
  const { text } = await agent.call("disk_free", { on: ["all"] });
  assert.match(text, /^\[\w+\] ok\n/);
  assert.equal(sshd.logins() - logins, 3);
  // These hosts have the same disks, so any of them may share a table.
  const tables = [...text.matchAll(/^\[\w+\] (.+): ok\n.*\nmount\t.*\n\/.*(?:\t\d+){3}$/gm)];
  const answered = tables.flatMap(([, names]) => names.split(", "));
  assert.deepEqual(answered.sort(), ["db1", "web1", "web2"], text);
  assert.equal((await reader.sh(reader.take())).match(/success .* disk_free +db1$/gm)?.length, 2);

  // A second import adds a new host, but to no group.
  await reader.sh("sed -i s/1:2/1:3/ inventory.ini && toolclad import hosts inventory.ini");
  assert.match(await reader.sh("toolclad hosts"), /^web3 \(dash@web3\)\n +tools: +none$/m);
});

/** Jobs that an agent finishes through `serve` and the packs alone. */
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { cli } from "../support/cli.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { testWith } from "../support/needs.ts";
import { type TempProject, tempProject } from "../support/project.ts";

async function servePack(project: TempProject, pack: string) {
  project.write("toolclad.toml", `[roots]\n${pack} = "var"`);
  assert.deepEqual((await cli(project, ["add", pack, "--json"])).json.needs, []);
  const onElicit = () => ({ action: "accept", content: { approve: true } });
  return await connectStdio(project, [], { onElicit });
}

testWith(["du", "find"], "an agent finds what filled a disk, and frees it", async () => {
  using project = tempProject({ "var/lib/db/data": "x".repeat(300_000) });
  for (let n = 0; n < 200; n++) project.write(`var/cache/pages/${n}`, "page");
  const dump = project.write("var/log/app/debug (old).log", "x".repeat(5_000_000));
  await using mcp = await servePack(project, "files");
  const results = async (command: string, args = {}) => {
    const { data, text } = await mcp.finish(await mcp.call(`files__${command}`, args));
    assert.equal(data?.status, "success", text);
    return data.results;
  };

  const { folders: [before, fullest] } = await results("usage", { depth: 1 });
  assert.equal(fullest.path, project.path("var/log"));
  const { files: [{ path, bytes }] } = await results("largest", { path: fullest.path });
  assert.deepEqual([path, bytes, mcp.prompts.length], [dump, 5_000_000, 0]);
  await results("remove", { path });
  assert.match(mcp.prompts.join(), /debug \(old\)\.log/);
  const { folders: [after] } = await results("usage", { depth: 0 });
  assert.ok(before.kib - after.kib >= 4800);
});

/** 10,000 requests. Each block holds 100 failures of `failing`, 60 of /api/pay and 40 of others. */
function requests(failing: string) {
  const lines = Array.from({ length: 10_000 }, (_, n) => {
    const [path, status] = n < 100
      ? [failing, 500]
      : n < 160
      ? ["/api/pay", 502]
      : n < 200
      ? [`/item/${n}`, 503]
      : ["/index.html", 200];
    return `192.0.2.${n % 250} - - [31/Jan/2025:10:00:00 +0000] "GET ${path}?id=${n} HTTP/1.1" ` +
      `${status} 500 "-" "curl/8.5.0"\n`;
  });
  return lines.join("");
}

testWith(
  ["gzip", "awk"],
  "one small reply names the commonest failing path in 100 MB",
  async () => {
    using project = tempProject();
    // No single file has the answer: in each, another path fails more often.
    let size = 0;
    for (const [index, suffix] of ["", ".1", ".2.gz", ".3.gz"].entries()) {
      const block = Buffer.from(requests(`/only/${index}`));
      const stored = suffix.endsWith(".gz") ? gzipSync(block) : block;
      project.write(`var/access.log${suffix}`, Buffer.concat(Array(25).fill(stored)));
      size += block.length * 25;
    }
    assert.ok(size >= 100e6, `${size}`);
    await using mcp = await servePack(project, "logs");

    const args = { path: "access.log", pattern: '" 5[0-9][0-9] ', field: 7, strip_query: true };
    const { text: _, data, ...reply } = await mcp.finish(await mcp.call("logs__top", args));
    assert.deepEqual(data.results.values[0], { value: "/api/pay", count: 6000 });
    assert.deepEqual([data.results.total, data.results.files_read], [20_000, 4]);
    const sent = JSON.stringify(reply);
    assert.ok(sent.length < 2000, sent);
  },
);

testWith(["awk"], "add lists the packs, and takes one only whole", async () => {
  using project = tempProject();
  const { packs } = (await cli(project, ["add", "--json"])).json;
  assert.ok(packs.find(({ name }) => name === "logs").tools.includes("logs.top"));
  assert.match((await cli(project, ["add"])).stdout, /^logs +4 +Search, count/m);
  assert.match((await cli(project, ["add", "logs.top"])).stderr, /add 'logs' to get 'logs\.top'/);
  assert.match(
    (await cli(project, ["add", "logs"])).stdout,
    /logs\.\*: the root 'logs' is not bound/,
  );
});

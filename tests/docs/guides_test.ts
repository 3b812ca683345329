/** The guides that need one machine. tests/builds has the one that needs the npm package. */
import assert from "node:assert/strict";
import { overview } from "../../src/cli/help.ts";
import { testWith } from "../support/needs.ts";
import { connectAsSaved, readerOf } from "./reader.ts";

testWith(["bwrap", "git", "rg"], "the guide to a coding agent works as written", async () => {
  await using reader = readerOf("docs/guides/coding-agent.md");
  await reader.follow('"permissions"');
  // These are the client's settings, so the test's own client takes over.
  reader.take();
  await using agent = await connectAsSaved(reader, "app/.mcp.json");
  assert.match((await agent.call("run_tests")).text, /\] ok\npassed/);
  await reader.follow("/shop");
  assert.equal(await reader.sh("git -C app log -1 --format=%s"), "Mend the greeting\n");

  // The reader's own repository lies elsewhere, and its author is set only in their home.
  await reader.sh(`export HOME="$(dirname "$PWD")"
    git config --global user.name Reader && git config --global user.email reader@example.com
    git init -q ~/shop && echo new > ~/shop/new.txt`);
  await reader.follow();
  await using own = await connectAsSaved(reader, "../shop/.mcp.json");
  await own.call("git__add", { paths: ["new.txt"] });
  assert.match((await own.call("git__commit", { message: "Begin" })).text, /\] ok\n/);
  assert.equal(await reader.sh("git -C ~/shop log --format=%an"), "Reader\n");
});

testWith(["bwrap", "tar"], "the guide to writing a pack works as written", async () => {
  await using reader = readerOf("docs/guides/writing-a-pack.md");
  await reader.follow();
  await reader.sh("toolclad validate --strict");
});

Deno.test("the first steps that --help gives work in an empty folder", async () => {
  await using reader = readerOf("no page");
  const steps = overview().split("\n\n").find((part) => part.startsWith("To start"))!;
  assert.match(await reader.sh(steps.replace(/.*/, "")), /\] ok\n[^]*toolclad\.toml[^]*mcpServers/);
});

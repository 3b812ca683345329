import assert from "node:assert/strict";
import { readerOf } from "../docs/reader.ts";
import { testWith } from "../support/needs.ts";
import { staged } from "./staged.ts";

const TWO_AT_ONCE = `
import { agentTools } from "toolclad";
import { gate, toolbox } from "./shop.mjs";

const { execute } = agentTools(toolbox, { gate }).find((tool) => tool.name === "refund");
const replies = await Promise.all([1, 2].map((euros) => execute({ order: "A1001", euros })));
console.log(replies.join("\\n"));
await toolbox.close();
`;

testWith(["script"], "the guide to embedding works as written", async () => {
  const env = { npm_config_offline: "true", npm_config_update_notifier: "false" };
  await using reader = readerOf("docs/guides/embedding.md", { env });
  await reader.sh(`cp ${staged("packed")}/*.tgz .`);
  await reader.follow();

  await reader.save("two.mjs", TWO_AT_ONCE);
  const unasked = await reader.sh("node two.mjs");
  assert.equal(unasked.match(/no terminal to ask at/g)?.length, 2, unasked);

  // Each call gets an answer of its own.
  const screen = await reader.sh(`touch screen
    asked() { until [ "$(grep -oF '[y/N]' screen | wc -l)" -ge $1 ]; do sleep 0.05; done; }
    { asked 1; echo y; asked 2; echo n; } | script -qefc 'node two.mjs' screen`);
  assert.equal(screen.match(/refunded: /g)?.length, 1, screen);
  assert.match(screen, /the cashier said no/);
});

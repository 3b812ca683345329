import { readerOf } from "../docs/reader.ts";
import { testWith } from "../support/needs.ts";
import { staged } from "./staged.ts";

testWith(["script"], "the guide to embedding works as written", async () => {
  const env = { npm_config_offline: "true", npm_config_update_notifier: "false" };
  await using reader = readerOf("docs/guides/embedding.md", { env });
  await reader.sh(`cp ${staged("packed")}/*.tgz .`);
  await reader.follow();
});

import { join } from "node:path";
import { ended, type Fault, until } from "../scene.ts";
import { changing, CHANGING_FILE } from "../tools.ts";

export const sameSizeRewrite: Fault = {
  async play(scene) {
    const file = join(scene.project.dir, CHANGING_FILE);
    const write = (version: number): void => {
      Deno.writeTextFileSync(file, changing(version));
      Deno.utimeSync(file, 1, 1);
    };
    write(1);
    await scene.start({ flags: ["--watch"] });
    const caller = await scene.connect();
    write(2);
    await until("the new version", async () => {
      const { results } = await ended(caller, "changing", "v", "success");
      return results.raw_output === "v 2\n";
    });
    return "a rewrite that kept the size and the time was loaded";
  },
};

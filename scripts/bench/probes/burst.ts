import { medians, timed } from "../rounds.ts";
import { bareSpawn, probe, succeeded } from "./support.ts";

probe(({ execute, loadManifest }, [calls, seconds]) => {
  const sleep = loadManifest("tools/sleep.clad.toml");
  const atOnce = (call: () => Promise<unknown>): () => Promise<number> =>
    timed(() => Promise.all(Array.from({ length: Number(calls) }, call)));
  return medians({ rounds: 7, warmUp: 1 }, {
    toolclad: atOnce(() => execute(sleep).then(succeeded)),
    bare: atOnce(() => bareSpawn(["/bin/sleep", seconds!])),
  });
});

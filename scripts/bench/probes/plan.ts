import assert from "node:assert/strict";
import { medians, timed } from "../rounds.ts";
import { bareEcho, probe } from "./support.ts";

/** One plan is too short for the clock. */
const BATCH = 100;

probe(async ({ buildCommand, loadManifest }) => {
  const mixed = loadManifest("tools/mixed.clad.toml");
  const args = {
    label: "nightly_scan",
    count: 25,
    port: 8443,
    mode: "normal",
    address: "192.0.2.7",
    link: "https://example.com/docs/index.html",
  };
  assert.deepEqual(buildCommand(mixed, args).argv, ["echo", ...Object.values(args).map(String)]);
  const { batch, bare } = await medians({ rounds: 200, warmUp: 50 }, {
    batch: timed(() => {
      for (let call = 0; call < BATCH; call++) buildCommand(mixed, args);
    }),
    bare: timed(bareEcho),
  });
  return { toolclad: batch / BATCH, bare };
});

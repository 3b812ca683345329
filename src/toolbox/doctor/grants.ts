/** Grants under `[runtime]` that have no effect, most often through a misspelt name. */
import { quoted } from "../../core/text.ts";
import type { Operation } from "../../manifest/contract.ts";
import { isConfined } from "../../pipeline/confinement.ts";
import type { Snapshot } from "../../project/snapshot.ts";
import type { Findings } from "./findings.ts";

export function checkGrants(snapshot: Snapshot, findings: Findings): void {
  const { sandbox_exempt = [], homes = {}, network } = snapshot.project.config.runtime ?? {};
  const warn = (message: string): void => findings.add("config", "warning", message);
  const operations = [...snapshot.operations.values()];
  const ofManifest = (name: string): Operation[] =>
    operations.filter(({ contract }) => contract.manifest.tool.name === name);
  for (const name of sandbox_exempt) {
    const named = [...ofManifest(name), ...operations.filter((one) => one.name === name)];
    if (named.length === 0) warn(`sandbox_exempt names ${quoted(name)}, and there is no such tool`);
    else if (named.every((one) => isConfined(one, snapshot))) {
      warn(
        `${quoted(name)} is confined all the same: sandbox_exempt does not undo [tool.sandbox], ` +
          "and takes a session or a browser only as a whole",
      );
    }
  }
  for (const name of Object.keys(homes)) {
    if (ofManifest(name).some(({ tool }) => tool.lasting_home)) continue;
    warn(`homes grants ${quoted(name)} a home, and no such tool asks for one with lasting_home`);
  }
  if (network === "targets" && !snapshot.sandbox) {
    warn('network = "targets" holds only confined tools; add sandbox = "required" to hold all');
  }
}

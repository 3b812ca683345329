/** Installs what the tests of the kubectl, helm and docker packs need. They skip without it. */
import {
  CLUSTER_BIN,
  CLUSTER_PACKAGES,
  CLUSTER_PREFIX,
  missingClusterTools,
} from "./build/cluster_tools.ts";
import { fail, succeeds } from "./build/repo.ts";

if (missingClusterTools().length > 0) {
  const create = ["create", "-q", "-y", "-p", CLUSTER_PREFIX, "-c", "conda-forge"];
  await succeeds(["micromamba", ...create, ...CLUSTER_PACKAGES]).catch(() => {});
}
const missing = missingClusterTools();
if (missing.length > 0) fail(`could not install ${missing.join(", ")}; micromamba is needed`);
console.log(CLUSTER_BIN);

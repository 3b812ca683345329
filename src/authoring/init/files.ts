/** Makes a project's files. None that exists is ever touched. */
import { ToolCladError } from "../../core/errors.ts";
import { compileManifest } from "../../manifest/compile.ts";
import type { Contract } from "../../manifest/contract.ts";
import { nameFault, servedName } from "../../core/mcp_names.ts";
import { failedWith } from "../../platform/interface.ts";
import { platform } from "../../platform/mod.ts";
import { dirname } from "../../platform/path.ts";
import { confinementOffer } from "../../process/sandbox/offer.ts";
import { CONFIG_FILE, SCOPE_FILE } from "../../project/discover.ts";
import { MANIFEST_SUFFIX } from "../../project/manifest_files.ts";
import { scaffold } from "./scaffolds.ts";

export const SAMPLE_TOOL = "hello";

const CONFIG = `# The operator's settings. Relative paths start at this file's folder.
version = 1

[roots]
# The folders that tools may be pointed at, by the names that manifests use.
workspace = "."

[evidence]
# Each call's output, and the ledger of all calls.
dir = ".toolclad/evidence"

[serve]
# A model gets each answer once, as text. "full" sends the whole envelope as JSON.
replies = "compact"
`;

const SANDBOX = `
[runtime]
# Every tool runs in a sandbox, where it sees only the roots that its manifest names.
sandbox = "required"
# A tool that reports on this machine cannot run in one. List each that may run without.
# sandbox_exempt = ["process_list"]
`;

const TARGETS = `# A tool can reach only the hosts that its arguments and its manifest name.
network = "targets"
`;

const SCOPE = `# The targets that arguments with scope_check = true may name. It starts with none.
version = 1

[scope]
# Such as "example.com", and "*.example.com" for the names beneath it.
allowed_domains = []
# Such as "10.0.1.0/24".
allowed_cidrs = []
# A private range must also be listed here, or block_internal refuses it.
allow_internal = []
`;

const manifestPath = (name: string): string => `tools/${name}${MANIFEST_SUFFIX}`;

/** False if something is already there. */
function createNew(file: string, text: string): boolean {
  platform.files.makeDir(dirname(file), { recursive: true, mode: 0o755 });
  try {
    platform.files.create(file, text, 0o644);
    return true;
  } catch (thrown) {
    if (failedWith(thrown, "EEXIST")) return false;
    throw thrown;
  }
}

/** Sets up a project in the current folder, with the guards that this machine can give. */
export async function createProject(): Promise<Record<"created" | "kept" | "notes", string[]>> {
  const offer = platform.files.lstat(CONFIG_FILE) ? undefined : await confinementOffer();
  const files = {
    [CONFIG_FILE]: CONFIG + (offer?.sandbox ? SANDBOX : "") + (offer?.targets ? TARGETS : ""),
    [SCOPE_FILE]: SCOPE,
    [manifestPath(SAMPLE_TOOL)]: scaffold(SAMPLE_TOOL, "command"),
    ".toolclad/.gitignore": "# Evidence stays out of version control.\n*\n",
  };
  const result = { created: [] as string[], kept: [] as string[] };
  for (const [file, text] of Object.entries(files)) {
    result[createNew(file, text) ? "created" : "kept"].push(file);
  }
  return { ...result, notes: [...offer?.notes ?? []] };
}

/** Writes a new manifest, if it loads. Loading also proves that its name is safe in a path. */
export function createManifest(text: string): { file: string; contract: Contract } {
  const contract = compileManifest(text);
  const fault = contract.operations.map(({ name }) => nameFault(servedName(name))).find(Boolean);
  if (fault) throw new ToolCladError("usage", `a tool of this name could not be served: ${fault}`);
  const file = manifestPath(contract.manifest.tool.name);
  if (createNew(file, text)) return { file, contract };
  throw new ToolCladError("io_error", `${file} already exists; choose another name, or remove it`);
}

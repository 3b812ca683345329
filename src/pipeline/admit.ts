/** The admit stage: which operation a call means, and whether it is taken at all. */
import { ToolCladError } from "../core/errors.ts";
import { dottedName } from "../core/mcp_names.ts";
import { quoted, suggestion, visible } from "../core/text.ts";
import { inventoryOf } from "../hosts/inventory.ts";
import type { Contract, Operation } from "../manifest/contract.ts";
import type { Snapshot } from "../project/snapshot.ts";
import type { CallContext } from "./context.ts";

/** The operation of a manifest that is called once, with nothing kept open afterwards. */
export function oneShot(
  { backend: { mode }, operations, manifest, commands }: Contract,
): Operation {
  if (commands) {
    const names = operations.map(({ name }) => name).join(", ");
    const message = `'${manifest.tool.name}' has several commands; call one by its name: ${names}`;
    throw new ToolCladError("unknown_tool", message);
  }
  if (mode === "oneshot") return operations[0]!;
  throw new ToolCladError(
    "not_executable",
    `${mode} mode is parsed but not yet executable in the reference implementation; toolclad runs ` +
      `it through 'toolclad session ${manifest.tool.name}', 'toolclad serve' or openToolbox(), not as a single call`,
  );
}

/** A tool's command also answers to its name in MCP, `<tool>__<command>`. */
export function namedOperation(name: string, { operations }: Snapshot): Operation | undefined {
  return operations.get(name) ?? operations.get(dottedName(name));
}

/** Like {@link namedOperation}, but says why there is none. */
export function findOperation(name: string, snapshot: Snapshot): Operation {
  const { operations, manifests, failures, project } = snapshot;
  const found = namedOperation(name, snapshot);
  if (found) return found;
  const wholes = new Map(
    [...manifests.values()].map(({ contract }) => [contract.manifest.tool.name, contract]),
  );
  if (wholes.has(name)) return oneShot(wholes.get(name)!);
  const broken = failures.find(({ file }) => file.endsWith(`/${name}.clad.toml`))?.error;
  if (broken) {
    const message = `the tool ${quoted(name)} did not load: ${broken.message}`;
    throw new ToolCladError(broken.code, message, broken.problems);
  }
  const hint = suggestion(name, [...operations.keys(), ...wholes.keys()]) ??
    "toolclad list shows the tools";
  const message = `there is no tool ${quoted(name)} in ${visible(project.dir)}; ${hint}`;
  throw new ToolCladError("unknown_tool", message);
}

export function admit(
  tool: string | Operation,
  snapshot: Snapshot,
  context: CallContext,
): Operation {
  if (context.refusal) throw context.refusal;
  const operation = typeof tool === "string" ? findOperation(tool, snapshot) : tool;
  const { config } = snapshot.project;
  if (context.on !== undefined || !config.ssh?.remote_only) return operation;
  const inventory = inventoryOf(snapshot.project);
  if (!inventory.isRemoteOnly(operation)) return operation;
  const message = `${quoted(operation.name)} runs only on other hosts, and 'on' names none`;
  throw inventory.misnamed(message, operation);
}

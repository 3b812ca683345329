import { own } from "../core/data.ts";
import { servedName } from "../core/mcp_names.ts";
import type { Operation } from "../manifest/contract.ts";
import { contractSchema, type McpSchema, operationSchema } from "../manifest/schema/mcp.ts";
import { portableInputSchema } from "../manifest/schema/portable.ts";
import { strictInputSchema } from "../manifest/schema/strict.ts";
import { typeScriptTypes } from "../manifest/schema/typescript.ts";
import { quoted } from "../core/text.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { openCliToolbox, TOOLS_FLAG } from "./operator.ts";
import { print, printJson, warn } from "./print.ts";
import { loadTarget } from "./target.ts";

const FORMATS: Readonly<Record<string, (schema: McpSchema) => unknown>> = {
  mcp: (schema) => schema,
  openai: ({ name, description, inputSchema }) => ({
    type: "function",
    function: { name: servedName(name), description, parameters: portableInputSchema(inputSchema) },
  }),
  "openai-strict": ({ name, description, inputSchema }) => ({
    type: "function",
    function: {
      name: servedName(name),
      description,
      strict: true,
      parameters: strictInputSchema(inputSchema),
    },
  }),
  anthropic: ({ name, description, inputSchema }) => ({
    name: servedName(name),
    description,
    input_schema: portableInputSchema(inputSchema),
  }),
};

const NAMES = [...Object.keys(FORMATS), "ts"];

async function everyOperation(input: Input): Promise<Operation[]> {
  const toolbox = await openCliToolbox(input);
  for (const { file, error } of toolbox.failures()) warn(`${file} did not load: ${error.message}`);
  return [...toolbox.snapshot().operations.values()];
}

async function types(input: Input): Promise<string> {
  if (input.positionals.length === 0) return typeScriptTypes(await everyOperation(input));
  const { contract, command } = await loadTarget(input);
  return typeScriptTypes(command ? [command] : contract.operations);
}

async function definitions(input: Input): Promise<unknown> {
  const name = input.text("format") ?? "mcp";
  const format = own(FORMATS, name);
  if (!format) {
    throw usageError(`--format takes ${NAMES.join(", ")}, not ${quoted(name)}`);
  }
  if (input.positionals.length === 0) {
    return (await everyOperation(input)).map((operation) => format(operationSchema(operation)));
  }
  const { contract, command } = await loadTarget(input);
  const schema = command ? operationSchema(command) : contractSchema(contract);
  return name !== "mcp" && schema.commands ? schema.commands.map(format) : format(schema);
}

async function editorSchema(input: Input): Promise<unknown> {
  if (input.positionals.length > 0 || input.has("format") || input.has("tools")) {
    throw usageError("--manifest describes every manifest, so it takes no tool, folder or format");
  }
  return (await import("../authoring/editor_schema.ts")).manifestJsonSchema();
}

const command: Command = {
  usage: ["schema [FILE|NAME] [--format FORMAT]", "schema --manifest"],
  description:
    "Prints a tool's definition as JSON; with no tool named, a list of all in the tools folder.",
  flags: {
    format: { value: NAMES.join("|"), help: "mcp by default; ts writes TypeScript types" },
    manifest: { help: "Print the JSON Schema of manifests, for editors" },
    ...TOOLS_FLAG,
  },
  examples: ["toolclad schema tools/whois_lookup.clad.toml", "toolclad schema --format anthropic"],
  async run(input) {
    if (input.text("format") === "ts" && !input.has("manifest")) {
      print((await types(input)).trimEnd());
    } else printJson(await (input.has("manifest") ? editorSchema(input) : definitions(input)));
    return EXIT.ok;
  },
};

export default command;

import type { Candidate } from "../authoring/import/draft.ts";
import { readDocument } from "../authoring/import/openapi/document.ts";
import { openApiCandidates } from "../authoring/import/openapi/mod.ts";
import { parseBaseUrl } from "../authoring/import/openapi/server.ts";
import { type ImportReport, saveManifests } from "../authoring/import/save.ts";
import { ToolCladError } from "../core/errors.ts";
import { globPattern } from "../core/glob.ts";
import { quoted, suggestion, visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { discoverProject } from "../project/discover.ts";
import { snapshotOf } from "../project/snapshot.ts";
import { splitGlobs } from "../server/tools/names.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { print, printJson } from "./print.ts";

const OPENAPI_FLAGS = ["base-url", "bearer", "no-auth", "json-objects"];

function refuseFlags(input: Input, kind: string, ...flags: string[]): void {
  const stray = flags.find((flag) => input.has(flag));
  if (stray) throw usageError(`--${stray} does not apply to import ${kind}`);
}

async function fromOpenApi(file: string, input: Input): Promise<Candidate[]> {
  refuseFlags(input, "openapi", "sandbox");
  const [given, bearer] = [input.text("base-url"), input.text("bearer")];
  const baseUrl = given === undefined ? undefined : parseBaseUrl(given);
  if (given !== undefined && !baseUrl) {
    throw usageError("--base-url takes an http or https URL with no credentials and no query");
  }
  if (bearer !== undefined && !/^[\w.-]+$/.test(bearer)) {
    throw usageError("--bearer takes the name of a secret, such as github_token");
  }
  const [noAuth, jsonObjects] = [input.has("no-auth"), input.has("json-objects")];
  if (noAuth && bearer !== undefined) throw usageError("give either --bearer or --no-auth");
  return openApiCandidates(await readDocument(file), { baseUrl, bearer, noAuth, jsonObjects });
}

async function fromMcp(server: string, input: Input): Promise<Candidate[]> {
  refuseFlags(input, "mcp", ...OPENAPI_FLAGS);
  const { mcpCandidates } = await import("../authoring/import/mcp.ts");
  const snapshot = snapshotOf(discoverProject(platform.cwd()), { sandbox: input.has("sandbox") });
  return mcpCandidates(server, snapshot, input.signal);
}

function selected(all: Candidate[], only: readonly string[]): Candidate[] {
  const globs = splitGlobs(only);
  const chosen = new Set(globs.flatMap((glob) => {
    const pattern = globPattern(glob);
    const found = all.filter(({ name, source }) => pattern.test(name) || pattern.test(source));
    if (found.length > 0) return found;
    const help = suggestion(glob, all.map(({ name }) => name));
    throw usageError(`--only ${quoted(glob)} matches nothing${help ? `; ${help}` : ""}`);
  }));
  return globs.length === 0 ? all : all.filter((candidate) => chosen.has(candidate));
}

function reportLines({ created, kept, skipped, secrets }: ImportReport): string[] {
  const total = created.length + kept.length + skipped.length;
  return [
    ...created.flatMap(({ file, notes }) => [
      `created ${file}`,
      ...notes.map((note) => `  note: ${note}`),
    ]),
    ...kept.map(({ file }) => `kept    ${file}`),
    ...skipped.map(({ source, reason }) => `skipped ${source}: ${reason}`),
    "",
    `${created.length} of ${total} imported, ${kept.length} kept, ${skipped.length} skipped`,
    ...secrets.map(({ variable, holds }) => `Set ${variable} to ${holds}.`),
  ];
}

const command: Command = {
  usage: [
    "import openapi FILE [--base-url URL] [--bearer SECRET | --no-auth] [--json-objects]",
    "import mcp SERVER",
    "import hosts FILE",
  ],
  description:
    "Writes a manifest for each operation of an OpenAPI 3 or Swagger 2 document, or for " +
    "each tool of an MCP server that toolclad.toml declares. It reports what it could not " +
    "express, and never overwrites a file. With hosts, it adds the hosts and groups of an " +
    "Ansible inventory (INI or YAML) or of an ssh configuration to toolclad.toml, with no grants.",
  flags: {
    only: { value: "GLOB", multiple: true, help: "Import only what has a matching name" },
    out: { value: "DIR", help: "The folder to write to (default ./tools)" },
    "base-url": { value: "URL", help: "Call this server, in place of the document's" },
    bearer: { value: "SECRET", help: "Send this secret as a bearer token with every request" },
    "no-auth": { help: "Send no secret, as to a server that takes a client certificate" },
    "json-objects": { help: "Make each nested object one json argument, not several flat ones" },
    sandbox: { help: "Confine the MCP server while it lists its tools" },
  },
  examples: [
    "toolclad import openapi petstore.yaml",
    "toolclad import openapi api.github.com.json --only 'issues/*' --bearer github_token",
    "toolclad import mcp files --out tools/files",
    "toolclad import hosts inventory.ini --only web",
  ],
  async run(input) {
    const [kind, source, extra] = [...input.positionals, ...input.rest];
    if (kind === "hosts" && source !== undefined && extra === undefined) {
      refuseFlags(input, kind, "out", "sandbox", ...OPENAPI_FLAGS);
      const { importHosts } = await import("./import_hosts.ts");
      return importHosts(source, splitGlobs(input.all("only")), input);
    }
    const read = kind === "openapi" ? fromOpenApi : kind === "mcp" ? fromMcp : undefined;
    if (!read || source === undefined || extra !== undefined) {
      throw usageError("give either openapi FILE or mcp SERVER, or hosts FILE");
    }
    const out = input.text("out") ?? "tools";
    if (out === "") throw usageError("--out needs a folder, and it is empty");
    const all = await read(source, input);
    if (all.length === 0) {
      throw new ToolCladError("not_found", `${quoted(source)} has nothing to import`);
    }
    const report = saveManifests(selected(all, input.all("only")), out);
    if (input.json) printJson(report);
    else print(reportLines(report).map(visible).join("\n"));
    return report.created.length + report.kept.length > 0 ? EXIT.ok : EXIT.refused;
  },
};

export default command;

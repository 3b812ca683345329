/** Embeds examples/tools in the source, so that every build carries the catalogue. */
const SUFFIX = ".clad.toml";
const TOOLS = new URL("../examples/tools/", import.meta.url);

export const MODULE: URL = new URL("../src/authoring/catalogue_data.ts", import.meta.url);

/** What the module should hold. */
export function catalogueModule(): string {
  const files = [...Deno.readDirSync(TOOLS)].map(({ name }) => name)
    .filter((name) => name.endsWith(SUFFIX)).sort();
  const entries = files.map((file) => [
    file.slice(0, -SUFFIX.length),
    Deno.readTextFileSync(new URL(file, TOOLS)).replaceAll("\r\n", "\n"),
  ]);
  return [
    "// deno-fmt-ignore-file",
    "// Generated from examples/tools by `deno run -A scripts/catalogue.ts`. Do not edit.",
    "",
    "/** The text of each catalogue manifest, by tool name. */",
    "export const CATALOGUE: ReadonlyMap<string, string> = new Map([",
    ...entries.map((entry) => `  ${JSON.stringify(entry)},`),
    "]);",
    "",
  ].join("\n");
}

if (import.meta.main) Deno.writeTextFileSync(MODULE, catalogueModule());

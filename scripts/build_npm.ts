/** Builds the npm package in `npm/`. */
import { join } from "node:path";
import { manifestJsonSchema } from "../src/authoring/editor_schema.ts";
import { bundle, bundleEntries } from "./build/bundle.ts";
import { writeDeclarations } from "./build/declarations.ts";
import { licences } from "./build/licences.ts";
import { inRepo } from "./build/repo.ts";

const ENTRIES = { mod: "mod.ts", core: "src/core/mod.ts" };
const dist = inRepo("npm/dist");
const write = (name: string, text: string): void => Deno.writeTextFileSync(join(dist, name), text);

const { cli, metafile } = await bundle("node", dist);
write("cli.cjs", `#!/usr/bin/env node\n${Deno.readTextFileSync(cli)}`);
Deno.chmodSync(cli, 0o755);

writeDeclarations(join(dist, "types"), Object.values(ENTRIES));
for (const [name, source] of Object.entries(ENTRIES)) {
  // `import` goes through the CommonJS files, so that both ways in share one set of classes.
  const { exports } = metafile.outputs[`dist/${name}.cjs`]!;
  write(`${name}.mjs`, `import all from "./${name}.cjs";\nexport const { ${exports} } = all;\n`);
  const types = `export * from "./types/${source.replace(/ts$/, "js")}";\n`;
  write(`${name}.d.mts`, types);
  write(`${name}.d.cts`, types);
}

Deno.mkdirSync(join(dist, "web"));
await bundleEntries("web", join(dist, "web"), { core: ENTRIES.core });
write("web/package.json", '{ "type": "module" }\n');

write("manifest.schema.json", `${JSON.stringify(manifestJsonSchema(), null, 2)}\n`);
write("THIRD_PARTY_LICENSES", licences(metafile));
for (const name of ["LICENSE", "README.md"]) Deno.copyFileSync(inRepo(name), inRepo("npm", name));
console.log(inRepo("npm"));

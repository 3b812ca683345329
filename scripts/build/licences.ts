import type { Metafile } from "esbuild";
import { inRepo } from "./repo.ts";

/** For a package that names a licence and ships no copy of it. */
function standardText(name: string, license: string): string {
  const read = (path: string): string => Deno.readTextFileSync(inRepo(path)).trim();
  if (license === "Apache-2.0") return read("node_modules/typescript/LICENSE.txt");
  if (license !== "MIT") throw new Error(`${name} ships no text of its licence, ${license}`);
  return read("LICENSE").replace(/^Copyright.*/m, `Copyright (c) the authors of ${name}`);
}

function notice(dir: string): string {
  const { name, version, license } = JSON.parse(Deno.readTextFileSync(inRepo(dir, "package.json")));
  if (!license) throw new Error(`${name} states no licence, so it cannot be bundled`);
  const texts = [...Deno.readDirSync(inRepo(dir))]
    .filter((entry) => entry.isFile && /^(licen[cs]e|notice|copying)/i.test(entry.name))
    .map((entry) => entry.name).sort()
    .map((file) => Deno.readTextFileSync(inRepo(dir, file)).trim());
  return `${name} ${version} (${license})\n\n${
    texts.join("\n\n") || standardText(name, license)
  }\n`;
}

/** The licence of each package that has code in a bundle. */
export function licences({ outputs }: Metafile): string {
  const dirs = Object.values(outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set([...new Set(dirs)].map(notice))].sort();
  return ["toolclad contains the following packages.\n", ...notices].join(`\n${"-".repeat(80)}\n`);
}

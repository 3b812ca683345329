import type { Metafile } from "esbuild";
import { inRepo } from "./repo.ts";

function notice(dir: string): string {
  const { name, version, license } = JSON.parse(Deno.readTextFileSync(inRepo(dir, "package.json")));
  if (!license) throw new Error(`${name} states no licence, so it cannot be bundled`);
  const texts = [...Deno.readDirSync(inRepo(dir))]
    .filter((entry) => entry.isFile && /^(licen[cs]e|notice|copying)/i.test(entry.name))
    .map((entry) => entry.name).sort()
    .map((file) => Deno.readTextFileSync(inRepo(dir, file)).trim());
  // Some packages name a licence and ship no copy of it.
  const text = texts.join("\n\n") || `The text is at https://spdx.org/licenses/${license}.html`;
  return `${name} ${version} (${license})\n\n${text}\n`;
}

/** The licence of each package that has code in a bundle. */
export function licences({ outputs }: Metafile): string {
  const dirs = Object.values(outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set([...new Set(dirs)].map(notice))].sort();
  return ["toolclad contains the following packages.\n", ...notices].join(`\n${"-".repeat(80)}\n`);
}

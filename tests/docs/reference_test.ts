import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import * as library from "../../mod.ts";
import { COMMANDS } from "../../src/cli/commands.ts";
import { ARG_TYPES } from "../../src/core/args/types.ts";
import { CONFIG_KEYS } from "../../src/project/config/keys.ts";
import { MANIFEST_KEYS } from "../../src/manifest/keys.ts";
import { REPO } from "../support/project.ts";
import { PAGES } from "./blocks.ts";

const page = (name: string) => PAGES.find((page) => page.name === name)!.text;

function keysOf(spec): string[] {
  if (spec.kind === "map") return keysOf(spec.values);
  return Object.entries(spec.keys ?? {}).flatMap(([key, inner]) => [key, ...keysOf(inner)]);
}

function missingFrom(name: string, words: string[]) {
  const code = page(name).replace(/```[^]*?```/g, "").match(/`[^`]+`/g)!.join(" ");
  return words.filter((word) => !new RegExp(`\\b${word}\\b`).test(code));
}

Deno.test("the reference names every key, type, subcommand and export", () => {
  assert.deepEqual(missingFrom("docs/manifest.md", keysOf(MANIFEST_KEYS)), []);
  assert.deepEqual(missingFrom("docs/configuration.md", keysOf(CONFIG_KEYS)), []);
  assert.deepEqual(missingFrom("docs/arguments.md", Object.keys(ARG_TYPES)), []);
  assert.deepEqual(missingFrom("docs/cli.md", Object.keys(COMMANDS)), []);
  assert.deepEqual(missingFrom("docs/library.md", Object.keys(library)), []);
});

Deno.test("the README lists every page, and every link leads somewhere", () => {
  assert.deepEqual(
    PAGES.slice(1).filter(({ name }) => !page("README.md").includes(`(${name})`)).map(({ name }) =>
      name
    ),
    [],
  );
  const broken = PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
      const target = path === "" ? join(REPO, name) : join(REPO, dirname(name), path);
      try {
        if (!anchor) return !Deno.statSync(target);
        const headings = Deno.readTextFileSync(target).match(/^#+ .*/gm)!;
        return !headings.some((line) =>
          line.replace(/^#+ |[^\w -]/g, "").toLowerCase().replaceAll(" ", "-") === anchor
        );
      } catch {
        return true;
      }
    }).map(([link]) => `${name}: ${link}`)
  );
  assert.deepEqual(broken, []);
});

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import * as library from "../../mod.ts";
import { COMMANDS } from "../../src/cli/commands.ts";
import { ARGS } from "../../src/core/args/keys.ts";
import { ARG_TYPES } from "../../src/core/args/types.ts";
import { CONFIG_KEYS } from "../../src/project/config/keys.ts";
import { MANIFEST_KEYS } from "../../src/manifest/keys.ts";
import { REPO } from "../support/project.ts";
import { PAGES } from "./blocks.ts";

const page = (name: string) => PAGES.find((page) => page.name === name)!.text;

/** Tables that stand in several places, and are described once. */
const SHARED = new Map([[ARGS, "args"]]);

/** Each table of fixed keys, by its header, with those keys. */
function tablesOf(spec, header = ""): [string, string[]][] {
  if (SHARED.has(spec) && SHARED.get(spec) !== header) return [];
  if (spec.kind === "map") return tablesOf(spec.values, `${header}.NAME`);
  if (spec.kind === "list") return tablesOf(spec.items, header);
  if (spec.kind === "either") return spec.options.flatMap((option) => tablesOf(option, header));
  if (spec.kind !== "table") return [];
  const inner = Object.entries(spec.keys).map((
    [key, value],
  ) => [key, tablesOf(value, header ? `${header}.${key}` : key)]);
  // A table needs no mention in its parent, since it must have an entry of its own.
  const plain = inner.filter(([, tables]) => tables.length === 0).map(([key]) => key);
  return [[header, plain], ...inner.flatMap(([, tables]) => tables)];
}

/** The keys that a page gives for each table: in a row that starts with its header, or under a heading that is. */
function documented(name: string) {
  const keys = new Map<string, string[]>();
  const headers = (text: string) =>
    [...text.matchAll(/`\[\[?([\w.]+)\]\]?`/g)].map((match) => match[1]);
  const add = (tables: string[], text: string) => {
    const words = [...text.matchAll(/`(\w+)`/g)].map((match) => match[1]);
    for (const table of tables) keys.set(table, [...keys.get(table) ?? [], ...words]);
  };
  let section: string[] = [];
  for (const line of page(name).replace(/```[^]*?```/g, "").split("\n")) {
    if (line.startsWith("#")) section = /`toolclad.toml`/.test(line) ? [""] : headers(line);
    const [, first, ...rest] = line.startsWith("|") ? line.split("|") : [];
    if (first === undefined) continue;
    if (headers(first).length > 0) add(headers(first), rest.join());
    else add(section, first);
  }
  return keys;
}

function undocumented(name: string, spec) {
  const keys = documented(name);
  return tablesOf(spec).flatMap(([header, own]) =>
    own.filter((key) => !keys.get(header)?.includes(key)).map((key) => `[${header}] ${key}`)
  );
}

Deno.test("the reference names every key under its own table", () => {
  const { commands, ...sections } = MANIFEST_KEYS.keys;
  assert.deepEqual(
    undocumented("docs/reference/manifest.md", { kind: "table", keys: sections }),
    [],
  );
  assert.deepEqual(undocumented("docs/reference/configuration.md", CONFIG_KEYS), []);
  // A command's keys are those of other tables, which the reference points to.
  const borrowed = { ...sections, ...sections.tool.keys, ...sections.command.keys };
  assert.deepEqual(Object.keys(commands.values.keys).filter((key) => !(key in borrowed)), []);
});

Deno.test("a key that the reference names only under another table is missing", () => {
  const keys = {
    http: { kind: "table", keys: { url: { kind: "string" }, exec: { kind: "string" } } },
  };
  assert.deepEqual(undocumented("docs/reference/manifest.md", { kind: "table", keys }), [
    "[http] exec",
  ]);
});

function missingFrom(name: string, words: string[]) {
  const code = page(name).replace(/```[^]*?```/g, "").match(/`[^`]+`/g)!.join(" ");
  return words.filter((word) => !new RegExp(`\\b${word}\\b`).test(code));
}

Deno.test("the reference names every type, subcommand and export", () => {
  assert.deepEqual(missingFrom("docs/reference/arguments.md", Object.keys(ARG_TYPES)), []);
  assert.deepEqual(missingFrom("docs/reference/cli.md", Object.keys(COMMANDS)), []);
  assert.deepEqual(missingFrom("docs/reference/library.md", Object.keys(library)), []);
});

Deno.test("the index lists every page, and every link leads somewhere", () => {
  assert.deepEqual(
    PAGES.map(({ name }) => name.replace("docs/", ""))
      .filter((path) => path !== "README.md" && !page("docs/README.md").includes(`(${path})`)),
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

/**
 * Follows a guide's blocks in one shell, as a reader would.
 *
 * - An `sh` block is run. It must succeed, unless the output shown for it has an error.
 * - A block whose first line is a comment that names a file is put into that file.
 * - Any other `text` block is all that the block before it prints. `...` stands for anything, and
 *   ids and times may differ. Later blocks get the real id in place of one that was shown.
 */
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { cliEnv, TOOLCLAD } from "../support/cli.ts";
import { exists } from "../support/hosts.ts";
import { connectStdio } from "../support/mcp_client.ts";
import { eventually, tempProject } from "../support/project.ts";
import { BLOCKS } from "./blocks.ts";

const FILE = /^(?:#|\/\/) (\S+)\n/;
const ID = /\b(?:\d{10}-)?[0-9a-f]{8,}\b/;
const TIME = /(?:\w{3} )?\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z| UTC)?/;
const VARYING = new RegExp(`( ?\\.\\.\\. ?|${TIME.source}|${ID.source})`);

export const shellWords = (words: string[]) =>
  words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");

/** Checks that `printed` is what a page shows, and gives the real id for each that is shown. */
export function assertShown(printed: string, shown: string, place: string) {
  const flat = (text: string) => text.replace(/\s+/g, " ").trim();
  const ids: string[] = [];
  const pattern = flat(shown).split(VARYING).map((part, index) => {
    if (index % 2 === 0) return part.replace(/[^\w ]/g, "\\$&");
    if (part.trim() === "...") return ".*?";
    if (TIME.test(part)) return TIME.source;
    ids.push(part);
    return `(${ID.source})`;
  });
  const match = new RegExp(`^${pattern.join("")}$`).exec(flat(printed));
  assert.ok(match, `${place} shows:\n${shown}\nbut this was printed:\n${printed}`);
  return ids.map((id, index) => [id, match[index + 1]]);
}

/** Puts each key under its table, in place of a key of that name. A new table goes at the end. */
export function withTables(text: string, tables: string) {
  for (const table of tables.replace(FILE, "").split(/^(?=\[)/m)) {
    const [header, ...lines] = table.trim().split("\n");
    const parts = text.split(/^(?=\[)/m);
    const index = parts.findIndex((part) => part.startsWith(`${header}\n`));
    if (index < 0) parts.push(`\n${table}`);
    else {
      const keyOf = (line: string) => line.split(" = ")[0];
      const kept = parts[index].split("\n").slice(1)
        .filter((old) => !lines.some((line) => keyOf(line) === keyOf(old)));
      parts[index] = [header, ...lines, ...kept].join("\n");
    }
    text = parts.join("");
  }
  return text;
}

interface Options {
  /** What the reader writes in place of a page's example values, such as a port. */
  own?: Record<string, string>;
  /** Shell scripts that come first on the PATH, by name. */
  programs?: Record<string, string>;
  env?: Record<string, string>;
  /** A command that starts the shell, such as `unshare`. */
  launcher?: string[];
}

/** Starts in an empty folder, which a page calls `/home/you`. Declare it with `await using`. */
export function readerOf(page: string, options: Options = {}) {
  const home = tempProject();
  const desk = tempProject();
  const programs = { toolclad: `exec ${shellWords(TOOLCLAD)} "$@"`, ...options.programs };
  for (const [name, script] of Object.entries(programs)) {
    desk.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  }
  const { TOOLCLAD_EVIDENCE_DIR: _, ...env } = cliEnv(desk, options.env);
  const shell = new Deno.Command("setsid", {
    args: [...options.launcher ?? [], "bash", "--norc"],
    cwd: home.dir,
    clearEnv: true,
    env: { ...env, NO_COLOR: "1", PATH: `${desk.path("bin")}:${Deno.env.get("PATH")}` },
    stdin: "piped",
  }).spawn();
  const keyboard = shell.stdin.getWriter();
  const own = new Map(Object.entries({ "/home/you": home.dir, ...options.own }));
  const asOwn = (text: string) => [...own].reduce((all, [a, b]) => all.replaceAll(a, b), text);
  const blocks = BLOCKS.filter((block) => block.page === page);
  let [folder, runs] = [home.dir, 0];

  async function run(script: string) {
    const at = desk.write(`${++runs}`, script);
    await keyboard.write(new TextEncoder().encode(
      `failed=; trap failed=yes ERR; . ${at} </dev/null >${at}.out 2>&1; trap - ERR
      echo "$failed:$PWD" >${at}.new; mv ${at}.new ${at}.end\n`,
    ));
    await eventually(() => exists(`${at}.end`), script);
    const [failed, now] = Deno.readTextFileSync(`${at}.end`).trim().split(":");
    folder = now;
    return { failed: failed !== "", printed: Deno.readTextFileSync(`${at}.out`) };
  }

  async function sh(script: string) {
    const { failed, printed } = await run(script);
    assert.ok(!failed, `${script}\n${printed}`);
    return printed;
  }

  /** Through the shell, which may see other files than this process does. */
  async function save(name: string, text: string) {
    const old = await sh(`[ ! -e ${name} ] || cat ${name}`);
    await sh(`cat ${desk.write("file", old ? withTables(old, text) : text)} > ${name}`);
  }

  async function play({ code, place, language }: typeof blocks[number]) {
    const name = FILE.exec(code)?.[1];
    if (name) return await save(name, asOwn(code));
    assert.equal(language, "sh", `${place} is neither a command, a file nor output`);
    const isShown = blocks[0]?.language === "text" && !FILE.test(blocks[0].code);
    const shown = isShown ? blocks.shift()! : undefined;
    let script = asOwn(code);
    if (shown?.code.includes("[y/N]")) {
      // On a terminal, and only once the question is there.
      const screen = desk.write(`screen${runs}`, "");
      script = `{ until grep -qF '[y/N]' ${screen}; do sleep 0.05; done; echo y; } |
        script -qefc ${shellWords([script])} ${screen}`;
    }
    const { failed, printed } = await run(script);
    const mustFail = /^Error: |\] error/m.test(shown?.code ?? "");
    assert.equal(failed, mustFail, `${place}:\n${code}\n${printed}`);
    if (!shown) return;
    const visible = stripVTControlCharacters(printed.replace(/\r[^\r\n]*running for \d+ s/g, ""));
    for (const [id, real] of assertShown(visible, asOwn(shown.code), shown.place)) {
      own.set(id, real);
    }
  }

  return {
    sh,
    save,
    /** A path from the shell's current folder. */
    path: (name = "") => resolve(folder, name),
    /** Plays the blocks before the next one that holds `text`, or all that are left. */
    async follow(text?: string) {
      while (blocks.length > 0 && !(text && blocks[0].code.includes(text))) {
        await play(blocks.shift()!);
      }
      assert.ok(!text || blocks.length > 0, `no block of ${page} has ${text}`);
    },
    /** Takes the next block, for a step that happens outside this shell. */
    take: () => asOwn(blocks.shift()!.code),
    async [Symbol.asyncDispose]() {
      Deno.kill(-shell.pid, "SIGKILL");
      await Promise.all([shell.status, keyboard.close().catch(() => {})]);
      home[Symbol.dispose]();
      desk[Symbol.dispose]();
    },
  };
}

export type Reader = ReturnType<typeof readerOf>;

/** Connects as a client would, with the entry that a guide has saved in `file`. */
export function connectAsSaved(reader: Reader, file: string, options = {}) {
  const { args } = JSON.parse(Deno.readTextFileSync(reader.path(file))).mcpServers.toolclad;
  const project = { dir: "/", path: reader.path, evidence: reader.path(".toolclad/evidence") };
  return connectStdio(project, args.slice(args.indexOf("serve") + 1), options);
}

import { join } from "node:path";
import { prepare } from "../bench.ts";

export const ODD_SUBJECT = '"Unclosed, with\ta tab; $(and) more';

/** Makes a repository of three commits in `dir`, and gives a function that runs git there. */
export function makeRepository(dir: string) {
  const write = (name: string, text: string) => Deno.writeTextFileSync(join(dir, name), text);
  const as = (name: string, day: number) =>
    Object.fromEntries(["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, name],
      [`GIT_${role}_EMAIL`, "someone@example.com"],
      [`GIT_${role}_DATE`, `2024-03-0${day}T12:00:00+01:00`],
    ]));
  const git = (...args: string[]) => prepare(dir, ["git", ...args], as("Tester", 4));
  const commit = (author: string, day: number, subject: string) => {
    git("add", ".");
    prepare(dir, ["git", "commit", "-qm", subject], as(author, day));
  };
  git("init", "-q", "-b", "main");
  write("notes.txt", "one\n");
  commit("Author One", 1, "Start the notes");
  git("tag", "v1");
  write("notes.txt", "one\ntwo\n");
  commit("Zoë O'Two", 2, "Fix login (urgent)!");
  write("read me.md", "hello\n");
  commit("Author One", 3, ODD_SUBJECT);
  return { git, write };
}

/**
 * A host's file system, for the rules on paths. Those rules cannot wait for an answer, so they are
 * run on guesses, the host is asked about all that they touched, and they are run again.
 */
import { type FileKind, SystemError } from "../platform/interface.ts";
import { FOLLOW, word } from "./shell.ts";
import type { Connection, Reply } from "./ssh/connection.ts";
import { hostUnavailable } from "./ssh/failures.ts";

interface Answer {
  readonly real: string;
  readonly kind: FileKind | undefined;
  readonly isLink: boolean;
  /** Why the path cannot be followed. */
  readonly fault?: string | undefined;
}

const KINDS: readonly FileKind[] = ["file", "dir", "other"];

const FAULTS = new Map([
  ["loop", "too many levels of symbolic links"],
  [
    "closed",
    "the account on the host may not search a folder on the way, so links there cannot be " +
    "checked; give it x permission on that folder",
  ],
]);

function answerOf({ words: [, found = "", link], text }: Reply): Answer {
  const real = new TextDecoder().decode(text.bytes());
  const unreadable = !real.startsWith("/") || text.truncated || real.includes("\ufffd");
  return {
    real,
    kind: KINDS.find((kind) => kind === found),
    isLink: link === "link",
    fault: FAULTS.get(found) ?? (unreadable ? "it leads to a name that is not UTF-8" : undefined),
  };
}

export class HostDisk {
  readonly #answers = new Map<string, Answer>();
  readonly #unasked = new Set<string>();
  readonly #followed = new Set<string>();

  #answer(path: string): Answer | undefined {
    const answer = this.#answers.get(path);
    if (!answer) this.#unasked.add(path);
    if (answer?.fault) throw new SystemError("EACCES", `${answer.fault}: ${path}`);
    return answer;
  }

  readonly follow = (path: string): string => {
    const real = this.#answer(path)?.real ?? path;
    this.#followed.add(real);
    return real;
  };

  readonly kindOf = (path: string, followLast: boolean): FileKind | "unknown" | undefined => {
    const answer = this.#answer(path);
    return !answer ? "unknown" : answer.isLink && !followLast ? "symlink" : answer.kind;
  };

  /** Whether anything since the last `learn` was only a guess. */
  get guessed(): boolean {
    return this.#unasked.size > 0;
  }

  /** The real paths that were given out since the last `learn`. */
  get places(): string[] {
    return [...this.#followed];
  }

  /** Asks the host about every guess, in one exchange. */
  async learn(connection: Connection): Promise<void> {
    const paths = [...this.#unasked];
    const replies = await connection.ask(
      `${FOLLOW} for p in ${paths.map(word).join(" ")}; do follow "$p"; link=; ` +
        `[ -L "$p" ] && link=link; say path $kind $link; printf %s "$at"; done;`,
    );
    if (replies.length !== paths.length) {
      throw hostUnavailable("its /bin/sh did not answer as a POSIX shell would");
    }
    paths.forEach((path, index) => this.#answers.set(path, answerOf(replies[index]!)));
    // Where a path leads is a real path, and needs no question of its own.
    for (const answer of [...this.#answers.values()]) {
      if (answer.fault || this.#answers.has(answer.real)) continue;
      this.#answers.set(answer.real, { ...answer, isLink: false });
    }
    this.#unasked.clear();
    this.#followed.clear();
  }
}

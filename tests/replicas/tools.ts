/** Tools that these tests add to those of `serveProject`. */
import { manifest, WORD } from "../e2e/serve_fixture.ts";

/** `hold`, under one lock. */
export const LOCKED = {
  "tools/locked.clad.toml": manifest("locked", ["./bin/hold", "{word}"], {
    args: WORD,
    tool: 'lock = "the-lock"\ntimeout_seconds = 300',
  }),
};

/** `echo`, for a test to put a limit on. */
export const RATED = {
  "tools/rated.clad.toml": manifest("rated", ["echo", "{word}"], { args: WORD }),
};

export const TERMINAL_NEEDS = ["script", "sqlite3"];

/** A database in memory, so only the process that was told something knows it. */
export const TERMINAL = {
  "tools/db.clad.toml": `[tool]
name = "db"
binary = "sqlite3"
mode = "session"
description = "A database in memory"
[session]
startup_command = "sqlite3 -safe -csv"
ready_pattern = '^sqlite> $'
sentinel_command = ".print {_sentinel}"
[session.commands.sql]
description = "Run one statement"
pattern = '^[^;]+;$'
[output]
format = "json"
`,
};

import {
  INTEGER,
  OWN,
  REQUIRED,
  SCALAR,
  STRING,
  STRING_MAP,
  STRINGS,
  type TableOf,
} from "../toml/key_spec.ts";

/** Where a program runs, and with which variables. */
export const PLACE_KEYS = {
  cwd: { ...STRING, ...OWN, help: "The root that the program runs in." },
  env: { ...STRING_MAP, ...OWN, help: "Variables for the program: literals and {_secret:name}." },
} as const;

/** What each stage of a pipe has for itself. */
const STAGE_KEYS = {
  exec: { ...STRINGS, nonEmpty: true, help: "The argv: each item is one entry." },
  end_of_options: {
    ...STRING,
    values: ["--"],
    rule: 'end_of_options must be exactly "--"',
    help: "Puts -- before the first argument that is a whole token.",
  },
  success_exit_codes: {
    kind: "list",
    ...OWN,
    items: { ...INTEGER, min: 0, max: 255 },
    nonEmpty: true,
    help: "Exit codes that are success.",
  },
} as const;

export const COMMAND_KEYS = {
  ...STAGE_KEYS,
  template: { ...STRING, help: "Deprecated: a command line, split into exec at load." },
  executor: { ...STRING, help: "A script that gets its arguments as TOOLCLAD_ARG_* variables." },
  defaults: { kind: "map", values: SCALAR, help: "Values for placeholders with no argument." },
  mappings: {
    kind: "map",
    values: { ...STRING_MAP, help: "Flags by value." },
    help: "For each argument, what {_NAME_flags} gives.",
  },
  conditionals: {
    kind: "map",
    help: "Conditional tokens, by name.",
    values: {
      kind: "table",
      help: "Tokens that {_NAME} gives when a condition holds.",
      keys: {
        when: { ...REQUIRED, help: "Comparisons with == and !=, joined by and and or." },
        template: { ...REQUIRED, help: "The tokens." },
      },
    },
  },
  ...PLACE_KEYS,
  stdin: { ...STRING, ...OWN, help: 'The argument that is fed to the program, as "{name}".' },
  pipe: {
    kind: "list",
    ...OWN,
    help: "Further stages, each of which reads the output of the one before it.",
    items: {
      kind: "table",
      help: "One stage.",
      keys: { ...STAGE_KEYS, exec: { ...STAGE_KEYS.exec, required: true } },
    },
  },
} as const;

/** `[command]`. A `template` has been compiled to `exec`, and is kept beside it. */
export type CommandSection = TableOf<typeof COMMAND_KEYS>;

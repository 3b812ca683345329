import { LIMITS } from "../limits.ts";
import {
  EXTENSION,
  flag,
  integer,
  type KeySpec,
  listOf,
  mapOf,
  oneOf,
  REQUIRED,
  SCALAR,
  STRING,
  table,
  text,
} from "../toml/key_spec.ts";

/** The constraints that a custom type shares with an argument. */
export const CONSTRAINT_KEYS: Record<string, KeySpec> = {
  allowed: listOf(SCALAR, "The only values that are accepted."),
  pattern: text("An RE2 pattern that the whole value must match."),
  min: integer("The least value of an integer."),
  max: integer("The greatest value of an integer."),
  min_float: { kind: "number", help: "The least value of a number." },
  max_float: { kind: "number", help: "The greatest value of a number." },
};

/** The keys of `[args.NAME]`, wherever that table stands. */
export const ARGS: KeySpec = mapOf(
  table("One argument.", {
    type: text("A built-in type, or a custom type from toolclad.toml.", REQUIRED),
    position: integer("The argument's place in generated schemas."),
    required: flag("Whether a call must give it, unless it has a default."),
    description: text("What a model is told about it."),
    default: {
      kind: "either",
      single: SCALAR,
      list: { kind: "list", items: SCALAR },
      help: "Used when a call gives no value. It is validated too.",
    },
    ...CONSTRAINT_KEYS,
    clamp: flag("Moves a number that is out of range to the nearest bound."),
    sanitize: listOf(STRING, "Has no effect: values are always checked."),
    schemes: listOf(STRING, "The schemes of a url, in place of http and https."),
    scope_check: flag("Checks a network target against the scope file."),
    block_internal: flag("Refuses loopback, private and reserved targets, resolving names."),
    allow_leading_dash: flag("Lets the value start with - or +."),
    allow_whitespace: flag("Lets the value hold spaces. Not with template or executor."),
    allow_leading_at: flag("Lets the value start with @ for curl and its kind.", EXTENSION),
    allow_query: flag("Admits & in a url's query, and a bracketed IPv6 host.", EXTENSION),
    allow_any_name: flag("Lets a rooted path hold spaces, quotes and brackets.", EXTENSION),
    root: text("The named folder that a path is resolved in.", EXTENSION),
    kind: oneOf(["file", "dir"], "What must exist at a rooted path.", EXTENSION),
    max_length: integer("The most bytes in a value.", {
      min: 1,
      max: LIMITS.maxLength,
      ...EXTENSION,
    }),
    multiline: flag("Lets literal_text hold line ends.", EXTENSION),
    list: flag("Takes a list of values of this type.", EXTENSION),
    max_items: integer("The most items in a list.", { min: 1, max: LIMITS.maxItems, ...EXTENSION }),
    join: text("Joins a list's items into one value with this separator.", EXTENSION),
    sensitive: flag("Redacts the value like a secret.", EXTENSION),
  }),
  "The arguments, by name.",
);

import { LIMITS } from "../limits.ts";
import {
  FLAG,
  INTEGER,
  OWN,
  POSITIVE,
  REQUIRED,
  SCALAR,
  STRING,
  STRINGS,
  type TableOf,
  type ValueOf,
} from "../toml/key_spec.ts";

/** The constraints that a custom type shares with an argument. */
const CONSTRAINT_KEYS = {
  allowed: { kind: "list", items: SCALAR, help: "The only values that are accepted." },
  pattern: { ...STRING, help: "An RE2 pattern that the whole value must match." },
  reject_pattern: {
    ...STRING,
    ...OWN,
    help: "An RE2 pattern that no part of the value may match.",
  },
  pattern_description: {
    ...STRING,
    ...OWN,
    help: "A sentence that errors and schemas show in place of the patterns.",
  },
  min: { ...INTEGER, help: "The least value of an integer or a port." },
  max: { ...INTEGER, help: "The greatest value of an integer or a port." },
  min_float: { kind: "number", help: "The least value of a number." },
  max_float: { kind: "number", help: "The greatest value of a number." },
} as const;

export const ARG_KEYS = {
  type: { ...REQUIRED, help: "A built-in type, or a custom type from toolclad.toml." },
  position: { ...INTEGER, help: "The argument's place in generated schemas." },
  required: { ...FLAG, help: "Whether a call must give it, unless it has a default." },
  description: { ...STRING, help: "What a model is told about it." },
  default: {
    kind: "either",
    options: [SCALAR, { kind: "list", items: SCALAR }],
    help: "Used when a call gives no value. It is validated too.",
  },
  ...CONSTRAINT_KEYS,
  clamp: { ...FLAG, help: "Moves a number that is out of range to the nearest bound." },
  sanitize: { ...STRINGS, help: "Has no effect: values are always checked." },
  schemes: { ...STRINGS, help: "The schemes of a url, in place of http and https." },
  scope_check: { ...FLAG, help: "Checks a network target against the scope file." },
  block_internal: { ...FLAG, help: "Refuses loopback, private and reserved targets, by name too." },
  allow_leading_dash: { ...FLAG, help: "Lets the value start with - or +." },
  allow_whitespace: { ...FLAG, help: "Lets the value hold spaces. Not with template or executor." },
  allow_leading_at: { ...FLAG, ...OWN, help: "Lets the value start with @ for curl and its kind." },
  allow_query: { ...FLAG, ...OWN, help: "Admits & in a url's query, and a bracketed IPv6 host." },
  allow_any_name: { ...FLAG, ...OWN, help: "Lets a rooted path hold spaces, quotes and brackets." },
  allow_absolute: { ...FLAG, ...OWN, help: "Lets a rooted path be absolute, inside its root." },
  follow_link: { ...FLAG, ...OWN, help: "With false, a rooted path may name a link itself." },
  allow_underscore: { ...FLAG, ...OWN, help: "Lets a scope_target be a name such as _dmarc.x." },
  root: { ...STRING, ...OWN, help: "The named folder that a path is resolved in." },
  kind: { ...STRING, ...OWN, values: ["file", "dir"], help: "What must exist at a rooted path." },
  max_length: { ...POSITIVE, ...OWN, max: LIMITS.maxLength, help: "The most bytes in a value." },
  schema: { kind: "json", ...OWN, help: "A JSON Schema that a json value must fit." },
  max_depth: {
    ...POSITIVE,
    ...OWN,
    max: LIMITS.nesting,
    help: "The most levels of lists and objects in a json value.",
  },
  allow_empty: { ...FLAG, ...OWN, help: 'Sends "" and [] as values, which otherwise mean absent.' },
  allow_null: { ...FLAG, ...OWN, help: "Sends null as a value, which otherwise means absent." },
  multiline: { ...FLAG, ...OWN, help: "Lets literal_text hold line ends." },
  list: { ...FLAG, ...OWN, help: "Takes a list of values of this type." },
  max_items: { ...POSITIVE, ...OWN, max: LIMITS.maxItems, help: "The most items in a list." },
  join: { ...STRING, ...OWN, help: "Joins a list's items into one value with this separator." },
  sensitive: { ...FLAG, ...OWN, help: "Redacts the value like a secret." },
} as const;

/** `[args]`, wherever that table stands. */
export const ARGS = {
  kind: "map",
  help: "The arguments, by name.",
  values: { kind: "table", help: "One argument.", keys: ARG_KEYS },
} as const;

/** `[types]` of `toolclad.toml`. */
export const TYPES = {
  kind: "map",
  help: "Custom types, by name.",
  values: {
    kind: "table",
    help: "One custom type.",
    keys: { base: { ...REQUIRED, help: "A built-in type." }, ...CONSTRAINT_KEYS },
  },
} as const;

/** `[args.NAME]`. */
export type ArgDefinition = TableOf<typeof ARG_KEYS>;

/** Custom types by name. */
export type CustomTypes = ValueOf<typeof TYPES>;

/** `[types.NAME]`. */
export type CustomType = CustomTypes[string];

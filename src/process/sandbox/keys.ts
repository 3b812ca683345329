import { FLAG, OWN, STRING, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";

/** `[tool.sandbox]`. */
export const SANDBOX_KEYS = {
  read: { ...STRINGS, help: "More roots that it may read." },
  write: { ...STRINGS, help: "Roots that it may write." },
  network: {
    kind: "either",
    options: [FLAG, { ...STRING, values: ["targets"] }],
    rule: 'must be true, false or "targets"',
    help: 'Whether it has the network; "targets" holds it to its validated targets.',
  },
} as const;

/** `[tool.network]`. It is apart from `[tool.sandbox]`, since it does not ask for a sandbox. */
export const NETWORK_KEYS = {
  destinations: {
    ...STRINGS,
    help: "Fixed destinations, and the ports of arguments: db.example.com:5432, {host}:{port}/tcp.",
  },
  lookups: { ...STRINGS, help: "Network arguments that are asked about, and never connected to." },
} as const;

export type NetworkSection = TableOf<typeof NETWORK_KEYS>;

/** The keys of `[tool]` itself that bear on confinement. */
export const CONFINEMENT_TOOL_KEYS = {
  sandbox: { kind: "table", ...OWN, keys: SANDBOX_KEYS, help: "Always confines the tool." },
  network: {
    kind: "table",
    ...OWN,
    keys: NETWORK_KEYS,
    help: "Where it may go when it is held to its targets.",
  },
  lasting_home: { ...FLAG, ...OWN, help: "Asks for a HOME that is kept between calls." },
} as const;

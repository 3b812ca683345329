import { STRING, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";

export const REPLIES = ["full", "compact"] as const;
export const DISCOVERY = ["list", "search"] as const;

/** The keys of `[serve]` that say how tools and replies are shown to a model. */
export const STYLE_KEYS = {
  replies: { ...STRING, values: REPLIES, help: "compact gives each answer once, as text." },
  discover: { ...STRING, values: DISCOVERY, help: "search lists a finder in place of every tool." },
  pin: { ...STRINGS, help: "The tools that are listed beside the finder, by name or glob." },
} as const;

type Keys = TableOf<typeof STYLE_KEYS>;

/** Those keys, as flags or options give them. */
export type Style = { readonly [Key in keyof Keys]?: Keys[Key] | undefined };

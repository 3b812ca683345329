import { quoted, suggestion, visible } from "../../core/text.ts";
import { basename } from "../../platform/path.ts";
import type { Config } from "../../project/config/keys.ts";
import type { PolicyFile } from "./files.ts";

const GROUP_OR_OTHER_TEXT = /\/\/.*|(?<![\w:])Group\s*::\s*"([^"\\]*)"|"(?:[^"\\]|\\.)*"/g;

/**
 * A sentence for each group, in a policy or a limit, whose name is nearly one in `[serve.groups]`. Any
 * other name may be one that an identity provider gives.
 */
export function misspeltGroups(files: readonly PolicyFile[], { serve }: Config): string[] {
  const known = Object.keys(serve?.groups ?? {});
  const uses = [
    ...Object.keys(serve?.limits?.groups ?? {}).map((name) => ["[serve.limits]", name] as const),
    ...files.flatMap(({ path, text }) =>
      [...text.matchAll(GROUP_OR_OTHER_TEXT)].map(([, name]) =>
        [visible(basename(path)), name] as const
      )
    ),
  ];
  const sentences = uses.flatMap(([where, name]) => {
    const hint = name !== undefined && !known.includes(name) && suggestion(name, known);
    return hint
      ? [`${where} names the group ${quoted(name)}, which is not in [serve.groups]; ${hint}`]
      : [];
  });
  return [...new Set(sentences)];
}

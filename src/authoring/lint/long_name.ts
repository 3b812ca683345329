import { SAFE_NAME_LENGTH, servedName } from "../../core/mcp_names.ts";
import { quoted } from "../../core/text.ts";
import type { Rule } from "./subject.ts";

export const longName: Rule = ({ contract }, report) => {
  for (const name of contract.operations.map(({ name }) => servedName(name))) {
    if (name.length <= SAFE_NAME_LENGTH) continue;
    report(
      ["tool", "name"],
      `the served name ${quoted(name)} has ${name.length} characters, which some clients refuse`,
      `keep it within ${SAFE_NAME_LENGTH}: a client adds a prefix, and the model APIs take 64 in all`,
    );
  }
};

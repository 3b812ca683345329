/** Checks the options that the library's functions have in common with `serve`'s flags. */
import { ToolCladError } from "../core/errors.ts";
import { refuseUnknownOptions } from "../core/options.ts";
import { DISCOVERY, REPLIES } from "../project/config/replies.ts";
import { LEAST_LIMITS } from "./settings.ts";

const LISTS = ["allowedOrigins", "only", "except", "pin"];
const CHOICES = { approvals: ["elicit", "queue"], replies: REPLIES, discover: DISCOVERY };

/** `taker` is the function, and `known` names all the options that it takes. */
export function checkOptions(options: object, known: readonly string[], taker: string): void {
  const refuse = (rule: string): never => {
    throw new ToolCladError("usage", `${taker} takes ${rule}`);
  };
  const given = (key: string): unknown => Reflect.get(options, key);
  refuseUnknownOptions(options, known, taker);
  for (const key of LISTS) {
    if (!Array.isArray(given(key) ?? [])) refuse(`a list as ${key}`);
  }
  for (const [key, words] of Object.entries<readonly unknown[]>(CHOICES)) {
    if (!words.includes(given(key) ?? words[0])) refuse(`one of ${words.join(", ")} as ${key}`);
  }
  for (const [key, least] of Object.entries(LEAST_LIMITS)) {
    const value = given(key) ?? least;
    const most = key === "jobAfterSeconds" ? 999_999 : 999_999_999;
    if (typeof value !== "number" || !(value >= least && value <= most)) {
      refuse(`a number from ${least} to ${most} as ${key}`);
    }
  }
}

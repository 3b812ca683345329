import { asRefusal } from "../../platform/as_refusal.ts";

export type Check =
  | "sandbox"
  | "limits"
  | "evidence"
  | "config"
  | "modes"
  | "scope"
  | "policies"
  | "manifests"
  | "programs"
  | "roots"
  | "secrets"
  | "network"
  | "login"
  | "sudo"
  | "mcp"
  | "state";

/** One thing that was found. A `problem` keeps a tool from running; a `warning` does not. */
export interface Finding {
  readonly check: Check;
  readonly status: "ok" | "warning" | "problem";
  /** For a fault, the reason and the fix. */
  readonly message: string;
  /** The tools that it concerns; none if it concerns the whole project. */
  readonly tools: string[];
}

/** Findings in the order that they were made. One that recurs is listed once, with its tools. */
export class Findings {
  readonly #byText = new Map<string, Finding>();

  add(check: Check, status: Finding["status"], message: string, tool?: string): void {
    const subject = `'${tool}' `;
    const shared = message.startsWith(subject) ? `each ${message.slice(subject.length)}` : message;
    const key = `${check} ${status} ${shared}`;
    const tools = this.#byText.get(key)?.tools ?? [];
    if (tool !== undefined && !tools.includes(tool)) tools.push(tool);
    this.#byText.set(key, { check, status, message: tools.length > 1 ? shared : message, tools });
  }

  /** Runs a step of the real runtime, and notes its refusal as a problem. */
  async attempt<T>(
    check: Check,
    step: () => T | Promise<T>,
    tool?: string,
  ): Promise<T | undefined> {
    try {
      return await step();
    } catch (thrown) {
      this.add(check, "problem", asRefusal(thrown).message, tool);
      return undefined;
    }
  }

  /** Says that all is well with a check, unless it has already found a problem. */
  pass(check: Check, message: string): void {
    const failed = this.all().some((found) => found.check === check && found.status === "problem");
    if (!failed) this.add(check, "ok", message);
  }

  all(): Finding[] {
    return [...this.#byText.values()];
  }
}

import { utf8 } from "../../core/encoding.ts";
import type { Problem } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { refusal } from "../../core/problems.ts";
import { quoted, visible } from "../../core/text.ts";
import { basename } from "../../platform/path.ts";
import type { Cedar } from "./engine.ts";
import type { PolicyFile } from "./files.ts";
import { type Read, readsOf } from "./reads.ts";

/** One policy, and where it stands. */
export interface Policy {
  /** Its `@id`, or else the file's name and its number there, as in `team.cedar#2`. */
  readonly id: string;
  readonly text: string;
  readonly file: PolicyFile;
  /** The index of its first character in the file's text. */
  readonly start: number;
  readonly reads: readonly Read[];
}

/** What the engine says about a fault. */
export interface EngineError {
  readonly message: string;
  readonly help: string | null;
  readonly sourceLocations?: readonly { start: number; label: string | null }[];
  readonly related?: readonly EngineError[];
}

const SMART_QUOTE = /[\u2018-\u201f]/;

function place(file: PolicyFile, index: number): Pick<Problem, "file" | "line" | "excerpt"> {
  const line = file.text.slice(0, index).split("\n").length;
  return { file: file.path, line, excerpt: file.text.split("\n")[line - 1]!.trimEnd() };
}

/** A fault that the engine found in the part of `file` that begins at `start`. */
export function engineProblem(error: EngineError, file: PolicyFile, start = 0): Problem {
  const location = error.sourceLocations?.[0];
  // The engine counts UTF-8 bytes.
  const before = utf8(file.text.slice(start)).subarray(0, location?.start ?? 0);
  return {
    message: location?.label ? `${error.message}: ${location.label}` : error.message,
    help: error.help ?? undefined,
    ...place(file, start + new TextDecoder().decode(before).length),
  };
}

function syntaxProblems(error: EngineError, file: PolicyFile): Problem[] {
  let problem = engineProblem(error, file);
  if (error.message === "invalid token") {
    const code = problem.excerpt!.replace(/"(?:[^"\\]|\\.)*"|\/\/.*/g, "");
    if (SMART_QUOTE.test(code)) {
      const message = "a smart quote (a curly one, as word processors write) is not Cedar";
      problem = { ...problem, message, help: 'retype it as a straight quote: "' };
    } else if (/[^\0-\x7f]/.test(code)) {
      problem = { ...problem, help: "outside strings and comments, write only ASCII" };
    }
  }
  const related = (error.related ?? []).flatMap((other) => syntaxProblems(other, file));
  return [problem, ...related];
}

/** Where each policy of a file that parses begins and ends. The engine gives no positions. */
function spans(text: string): { start: number; end: number }[] {
  const found = [];
  let start: number | undefined;
  for (const token of text.matchAll(/\/\/[^\n\r]*|"(?:[^"\\]|\\.)*"|[^\s\u0085]/gs)) {
    if (token[0].startsWith("//")) continue;
    start ??= token.index;
    if (token[0] !== ";") continue;
    found.push({ start, end: token.index + 1 });
    start = undefined;
  }
  return found;
}

/** Where brackets first nest past the limit. The engine recurses, and would crash on such a file. */
function tooDeepAt(text: string): number | undefined {
  let depth = 0;
  for (const token of text.matchAll(/\/\/[^\n\r]*|"(?:[^"\\]|\\.)*"|([([{])|([)\]}])/gs)) {
    depth += token[1] ? 1 : token[2] ? -1 : 0;
    if (depth > LIMITS.nesting) return token.index;
  }
  return undefined;
}

function parseFile(cedar: Cedar, file: PolicyFile, problems: Problem[]): Policy[] {
  const deep = tooDeepAt(file.text);
  if (deep !== undefined) {
    const message = `brackets are nested deeper than the limit of ${LIMITS.nesting}`;
    problems.push({ message, ...place(file, deep) });
    return [];
  }
  const parts = cedar.policySetTextToParts(file.text);
  if (parts.type === "failure") {
    problems.push(...parts.errors.flatMap((error) => syntaxProblems(error, file)));
    return [];
  }
  const found = spans(file.text);
  // Were the two ever to disagree, a forbid could go missing.
  if (found.length !== parts.policies.length + parts.policy_templates.length) {
    problems.push({ message: "cannot tell where each policy ends", file: file.path });
  }
  return found.flatMap(({ start, end }, index) => {
    const text = file.text.slice(start, end);
    const parsed = cedar.policyToJson(text);
    if (parsed.type === "success") {
      const id = parsed.json.annotations?.id || `${basename(file.path)}#${index + 1}`;
      return [{ id, text, file, start, reads: readsOf(parsed.json.conditions) }];
    }
    problems.push(...parsed.errors.map((error) => ({
      ...engineProblem(error, file, start),
      help: "templates are never linked; write the entity in place of ?principal or ?resource",
    })));
    return [];
  });
}

/** Splits files into named policies. Throws one refusal with every fault. */
export function parsePolicies(cedar: Cedar, files: readonly PolicyFile[]): Map<string, Policy> {
  const problems: Problem[] = [];
  const policies = new Map<string, Policy>();
  for (const policy of files.flatMap((file) => parseFile(cedar, file, problems))) {
    const first = policies.get(policy.id);
    if (!first) policies.set(policy.id, policy);
    else {
      problems.push({
        message: `two policies are named ${quoted(policy.id)}`,
        help: `the other is at ${whereIs(first)}; give each its own @id`,
        ...place(policy.file, policy.start),
      });
    }
  }
  if (problems.length > 0) throw refusal("invalid_config", problems);
  return policies;
}

/** A policy's file and line, as in `team.cedar:12`. */
export function whereIs({ file, start }: Policy): string {
  return `${visible(basename(file.path))}:${place(file, start).line}`;
}

/** The policies in the form that the engine takes. */
export function policySet(
  policies: ReadonlyMap<string, Policy>,
): { staticPolicies: Record<string, string> } {
  return { staticPolicies: Object.fromEntries([...policies].map(([id, { text }]) => [id, text])) };
}

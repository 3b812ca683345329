import { allArgs } from "../../core/args/spec.ts";
import { messageOf } from "../../core/errors.ts";
import { quoted, visible } from "../../core/text.ts";
import { type Cedar, loadCedar } from "./engine.ts";
import type { PolicyFile } from "./files.ts";
import { entityText } from "./names.ts";
import { parsePolicies, type Policy, policySet, whereIs } from "./parse.ts";
import { onlyWhatIsRead, type Read } from "./reads.ts";
import { relaxedPolicies } from "./relax.ts";
import { buildRequest, type CedarRequest } from "./request.ts";
import type { Policies, PolicyDecision, PolicyQuestion } from "./types.ts";

type Answer = Extract<ReturnType<Cedar["statefulIsAuthorized"]>, { type: "success" }>["response"];

/** Policies that the engine holds, parsed, under the name `slot`. */
interface Prepared {
  readonly slot: string;
  readonly policies: ReadonlyMap<string, Policy>;
  readonly reads: ReadonlySet<Read>;
  /** By the whole text of the request that the engine was given. */
  readonly answers: Map<string, Answer>;
}

const MOST_ANSWERS = 512;
const LONGEST_REMEMBERED_REQUEST = 2048;

// The engine can replace a parsed set but never free one, so reloads take turns in a few slots.
const SLOTS = 16;
/** By the files' paths and text, least recently used first. */
const prepared = new Map<string, Prepared>();

function freeSlot(): string {
  if (prepared.size >= SLOTS) prepared.delete(prepared.keys().next().value!);
  const taken = new Set([...prepared.values()].map(({ slot }) => slot));
  let index = 0;
  while (taken.has(`toolclad-${index}`)) index++;
  return `toolclad-${index}`;
}

function prepare(
  cedar: Cedar,
  key: string,
  files: readonly PolicyFile[],
  setOf: typeof relaxedPolicies = (_, policies) => policySet(policies),
): Prepared {
  let entry = prepared.get(key);
  if (!entry) {
    const policies = parsePolicies(cedar, files);
    const reads = new Set([...policies.values()].flatMap(({ reads }) => reads));
    entry = { policies, reads, answers: new Map(), slot: freeSlot() };
    const answer = cedar.preparsePolicySet(entry.slot, setOf(cedar, entry.policies));
    if (answer.type === "failure") throw new Error(answer.errors[0]?.message);
  }
  prepared.delete(key);
  prepared.set(key, entry);
  return entry;
}

function denial(policies: string[], reason: string): PolicyDecision {
  return { allowed: false, policies, reason };
}

function hasSensitiveArgs({ operation }: PolicyQuestion): boolean {
  return allArgs(operation).some(({ definition }) => definition.sensitive);
}

/** Most of the engine's messages quote a value, not always in a form that redaction would find. */
function causeOf(message: string, question: PolicyQuestion): string {
  const quotesNoValue = /^(type error|record does not have the attribute)/.test(message);
  if (!quotesNoValue && hasSensitiveArgs(question)) {
    return "the cause is redacted, since it may quote a sensitive argument";
  }
  return visible(message.length > 300 ? `${message.slice(0, 297)}...` : message);
}

/** The engine has no clock and no state, so it answers the same request in the same way. */
function ask(
  cedar: Cedar,
  { slot, reads, answers }: Prepared,
  whole: CedarRequest,
  mayRemember: boolean,
): Answer {
  const request = onlyWhatIsRead(whole, reads);
  const key = JSON.stringify(request);
  const known = answers.get(key);
  if (known) return known;
  const answer = cedar.statefulIsAuthorized({ ...request, preparsedPolicySetId: slot });
  if (answer.type === "failure") throw new Error(answer.errors[0]?.message);
  if (answers.size >= MOST_ANSWERS) answers.clear();
  if (mayRemember && key.length <= LONGEST_REMEMBERED_REQUEST) answers.set(key, answer.response);
  return answer.response;
}

function evaluate(
  cedar: Cedar,
  set: Prepared,
  question: PolicyQuestion,
  which = "these arguments",
): PolicyDecision {
  const { request, inexact } = buildRequest(question);
  const { decision, diagnostics } = ask(cedar, set, request, !hasSensitiveArgs(question));
  const named = (id: string): string => `policy ${quoted(id)} (${whereIs(set.policies.get(id)!)})`;

  // Left to itself, Cedar skips a policy that fails, a forbid too.
  if (diagnostics.errors.length > 0) {
    const errors = diagnostics.errors.sort((a, b) => a.policyId < b.policyId ? -1 : 1);
    const causes = errors.map(({ policyId, error }) =>
      `Cedar ${named(policyId)} could not be evaluated: ${causeOf(error.message, question)}`
    );
    const advice = inexact.length > 0
      ? `Cedar cannot hold the value of ${inexact.map(quoted).join(", ")} exactly ` +
        "(it has 64-bit integers and 4 decimal places)"
      : "toolclad policy check finds such faults";
    const failing = errors.map(({ policyId }) => policyId);
    return { ...denial(failing, [...causes, advice].join("; ")), failed: true };
  }
  // A copy, since the list reaches the library's callers.
  const deciding = [...diagnostics.reason].sort();
  if (decision === "allow") return { allowed: true, policies: deciding };
  if (deciding.length > 0) {
    return denial(deciding, `forbidden by Cedar ${deciding.map(named).join(" and ")}`);
  }
  return denial(
    [],
    `no Cedar policy permits ${entityText(request.principal)} to do ` +
      `${entityText(request.action)} on ${entityText(request.resource)} with ${which}`,
  );
}

/** Parses the files once. Throws if they are broken. */
export async function compilePolicies(files: readonly PolicyFile[]): Promise<Policies> {
  const cedar = await loadCedar();
  const key = JSON.stringify(files);
  prepare(cedar, key, files);
  return {
    key,
    rulesOut(asked) {
      try {
        const relaxed = prepare(cedar, `relaxed ${key}`, files, relaxedPolicies);
        const question = { ...asked, args: {}, approved: true };
        const { failed, reason } = evaluate(cedar, relaxed, question, "any arguments");
        return failed ? undefined : reason;
      } catch {
        // The call itself is then judged, and says what is wrong.
        return undefined;
      }
    },
    decide(question) {
      try {
        return evaluate(cedar, prepare(cedar, key, files), question);
      } catch (thrown) {
        return denial([], `Cedar could not evaluate the call: ${visible(messageOf(thrown))}`);
      }
    },
  };
}

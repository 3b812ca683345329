/** An envelope as a model needs it: the answer once, as text, with whatever changes its meaning. */
import { isTable } from "../../core/data.ts";
import { type Envelope, excerptOf, type HostResult } from "../../core/envelope.ts";
import { utf8 } from "../../core/encoding.ts";
import { shortId } from "../../core/short_id.ts";
import { leastBytes } from "../../output/size.ts";
import { platform } from "../../platform/mod.ts";
import { READ_RESULT } from "../tools/names.ts";
import { fewerWarnings, fits, shorten } from "./budget.ts";
import { framed, type Part, withSections } from "./framing.ts";
import { render, type Section } from "./render.ts";
import { keepValue, previewOf, type ResultStorage, storedForm } from "./stored_result.ts";

type Answer = Partial<Omit<Envelope, "status">> & Pick<HostResult, "status" | "results">;

/** As text, a result takes at least this share of its JSON, unless its keys are very long. */
const LEAST_SHARE = 1 / 4;
const MOST_PREVIEW_BYTES = 4 * 1024;

/** An error ends with a piece of stderr or of the body, which the reply gives in full anyway. */
function withoutExcerpt({ error = "", stderr = "", results }: Answer): string {
  const body = typeof results.raw_output === "string" ? results.raw_output : "";
  const excerpts = [excerptOf("stderr", stderr), excerptOf("body", body)];
  const excerpt = excerpts.find((text) => text && error.endsWith(`: ${text}`));
  return excerpt ? error.slice(0, -excerpt.length - 2) : error;
}

function statusOf(answer: Answer, room: number): string {
  const { status, exit_code: code, http_status: http, redacted } = answer;
  const error = shorten(withoutExcerpt(answer), room);
  const facts = [
    code !== undefined && code > 0 && !error.includes(`code ${code}`) && `exit code ${code}`,
    http !== undefined && http !== 200 && !error.includes(`${http}`) && `HTTP ${http}`,
    redacted && "redacted",
  ].filter(Boolean);
  const word = status === "success" ? "ok" : status;
  return word + (facts.length > 0 ? ` (${facts.join(", ")})` : "") + (error ? `: ${error}` : "");
}

/** What a backend says beside the results. */
function besides({ page_state, http_headers, mapped_args }: Answer, room: number): Part[] {
  return Object.entries({ page: page_state, headers: http_headers, arguments: mapped_args })
    .filter(([, value]) => value && Object.keys(value).length > 0)
    .map(([name, value]) => ({ line: `${name}:`, text: shorten(JSON.stringify(value), room) }));
}

function sectionsOf({ results, status }: Answer): Section[] {
  // The status line has said why it failed.
  const { parse_error: parse, schema_error: schema, raw_output } = results;
  const isFault = status !== "success" && typeof (parse ?? schema) === "string" &&
    Object.keys(results).length === 2;
  return render(isFault && raw_output !== undefined ? { raw_output } : results);
}

/** The parts for one call or one group of hosts. Results are shown whole. */
function partsOf(answer: Answer, room: number, notes: Part[], prefix = ""): Part[] {
  const sections = sectionsOf(answer);
  const empty = sections.length === 0 && answer.status === "success" ? ", no output" : "";
  const stderr = answer.stderr?.trim() ? [{ heading: "stderr", text: answer.stderr }] : [];
  const status = prefix + statusOf(answer, room) + empty;
  return withSections(status, [...notes, ...besides(answer, room)], [...sections, ...stderr]);
}

/** The hosts of a call on several, those with the same answer together. */
function groupsOf(
  hosts: Record<string, HostResult>,
  most: number,
): Map<string, HostResult> | undefined {
  const same = new Map<string, { names: string[]; answer: HostResult }>();
  for (const [name, answer] of Object.entries(hosts)) {
    const { scan_id: _id, command: _command, warnings: _warnings, ...rest } = answer;
    if (leastBytes(rest, most) > most) return undefined;
    const key = JSON.stringify(rest);
    if (!same.has(key)) same.set(key, { names: [], answer });
    same.get(key)!.names.push(name);
  }
  return new Map([...same.values()].map(({ names, answer }) => [names.join(", "), answer]));
}

/** The whole reply, unless it is far too large to try. */
function wholeReply(envelope: Envelope, budget: number, notes: Part[]): Part[] | undefined {
  const [most, room] = [budget / LEAST_SHARE, budget / 16];
  const { results, confinement, status } = envelope;
  // Only the call's own record says that it ran on hosts: a tool may print a key of that name too.
  const { hosts } = results;
  if (confinement?.boundary !== "remote_account" || !isTable(hosts)) {
    return leastBytes(results, most) > most ? undefined : partsOf(envelope, room, notes);
  }
  const groups = groupsOf(hosts as Record<string, HostResult>, most);
  if (!groups) return undefined;
  const error = envelope.error?.replace(/(?:^|; )on [^:]*: [^]*/, "") ?? "";
  const first = { line: statusOf({ ...envelope, status, error, results: {} }, room) };
  const each = [...groups].flatMap(([names, answer]) => partsOf(answer, room, [], `${names}: `));
  return [first, ...notes, ...each];
}

async function storedPart(
  name: string,
  value: unknown,
  room: number,
  storage: ResultStorage,
): Promise<Part[]> {
  const [handle, bytes] = await keepValue(value, storage);
  const { head, tail } = previewOf(bytes, Math.min(room, MOST_PREVIEW_BYTES));
  const how = `${READ_RESULT} narrows or pages it, with result_handle ${handle}`;
  return [
    {
      line: `${name} is too large to send (${bytes.length} bytes); ${how}. It starts:`,
      text: head,
    },
    { line: "and ends:", text: tail },
  ];
}

export async function compactText(envelope: Envelope, storage: ResultStorage): Promise<string> {
  const { budget } = storage;
  const id = shortId(envelope.scan_id);
  const notes: Part[] = fewerWarnings(envelope.warnings ?? [], budget / 8)
    .map((warning) => ({ line: `warning: ${warning}` }));
  const { stderr = "" } = envelope;
  const after: Part[] = [];
  if (!fits(stderr, budget / 8)) {
    after.push(...await storedPart("stderr", stderr, budget / 16, storage));
    envelope = { ...envelope, error: withoutExcerpt(envelope), stderr: "" };
  }
  const whole = wholeReply(envelope, budget, notes);
  const text = whole && framed(id, [...whole, ...after]);
  if (text && utf8(text).length <= budget) return text;

  const { results } = envelope;
  const room = budget / 16;
  if (envelope.stderr?.trim()) after.push({ line: "stderr:", text: stderr });
  const before = [{ line: statusOf(envelope, room) }, ...notes, ...besides(envelope, room)];
  const stored = await storedPart("The output", storedForm(results), 2 * room, storage);
  return framed(id, [...before, ...stored, ...after]);
}

/** A reply of the server's own, such as a page of a result or the state of a job. */
export function compactData(data: Record<string, unknown>): string {
  const { status = "ok", ...rest } = data;
  return framed(platform.randomHex(2), withSections(String(status), [], render(rest)));
}

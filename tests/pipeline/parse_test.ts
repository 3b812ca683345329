import assert from "node:assert/strict";
import { createRedactor } from "../../src/output/redact/redactor.ts";
import { runJob } from "../../src/platform/worker.ts";
import { PARSE_WORKER_URL } from "../../src/pipeline/worker/parse_worker_url.ts";
import { assertUnreadable, read, results, rows, utf8 } from "../output/support.ts";

const IDS = Array.from({ length: 40_000 }, (_, id) => id);
const LARGE_XML = `<r>${IDS.map((id) => `<p id="${id}"/>`).join("")}<k>a<!---->bc</k></r>`;

Deno.test("a format given by the backend replaces the parser, but not select or schema", async () => {
  const section = {
    format: "csv",
    select: "{n: a}",
    schema: { properties: { n: { maximum: 1 } } },
  };
  assert.deepEqual(await results(section, '{"a":1}', { format: "json" }), { n: 1 });
  assert.equal((await read(section, '{"a":2}', { format: "json" })).status, "schema_error");
});

Deno.test("parser overrides format", async () => {
  assert.deepEqual(await rows({ format: "text", parser: "builtin:jsonl" }, "1\n"), [1]);
});

Deno.test("large output is shaped, converted and redacted as small output is", async () => {
  const redactor = createRedactor(["abc"]);
  const section = {
    format: "xml",
    select: 'r.{ids: p[]."@id", key: k."#text"}',
    schema: { properties: { ids: { items: { type: "integer" } } } },
  };
  const parsed = await results(section, LARGE_XML, { redactor });
  assert.deepEqual(parsed, { ids: IDS, key: "[redacted]" });
  assert.ok(redactor.hit);
  await assertUnreadable("xml", LARGE_XML.slice(0, -2), /max_bytes/, { truncated: true });
});

Deno.test("more large parses than workers all get their own answers", async () => {
  const section = { format: "json", select: "n" };
  const padded = (n) => `{"n":${n}}${" ".repeat(600_000)}`;
  const numbers = IDS.slice(0, 6);
  assert.deepEqual(await Promise.all(numbers.map((n) => rows(section, padded(n)))), numbers);
});

function job(url: URL, job: unknown, input = "", more = {}) {
  let output = "";
  const onOutput = (chunk) => output += new TextDecoder().decode(chunk);
  const options = {
    input: [utf8(input)],
    inputBytes: input.length,
    onOutput,
    heapMiB: 64,
    ...more,
  };
  return runJob(url, job, options).then((outcome) => ({ ...outcome, output }));
}

Deno.test("the parse worker starts and answers", async () => {
  const capture = { format: "xml", truncated: false };
  const { ended, output } = await job(PARSE_WORKER_URL, ["read", { capture, secrets: [] }], "<a/>");
  assert.deepEqual([ended, output], ["answered", '{"a":{}}']);
});

Deno.test("a worker's failure, out of memory too, is an outcome and not a crash of ours", async () => {
  const script = new URL("faulty_worker.ts", import.meta.url);
  const reasons = { rejects: /boom/, dies: /exited with code 1/, grows: /ran out of memory/ };
  for (const [fault, why] of Object.entries(reasons)) {
    const { ended, reason } = await job(script, fault);
    assert.equal(ended, "crashed");
    assert.match(reason, why);
  }
  const stop = new AbortController();
  const spun = await job(script, "spins", "", {
    signal: stop.signal,
    onOutput: () => stop.abort(),
  });
  assert.deepEqual([spun.ended, spun.reason], ["crashed", "it was stopped"]);
  assert.equal((await job(new URL("absent.ts", import.meta.url), {})).ended, "unavailable");
});

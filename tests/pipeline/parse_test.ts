import assert from "node:assert/strict";
import { addPiece, toPieces } from "../../src/output/pieces.ts";
import { createRedactor } from "../../src/output/redact/redactor.ts";
import { runJob } from "../../src/platform/worker.ts";
import { PARSE_WORKER_URL } from "../../src/pipeline/worker/parse_worker_url.ts";
import { assertUnreadable, read, results, rows, utf8 } from "../output/support.ts";
import { tempProject } from "../support/project.ts";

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

Deno.test("the parse worker starts and answers", async () => {
  const capture = { bytes: utf8("<a/>"), format: "xml", truncated: false };
  const outcome = await runJob(PARSE_WORKER_URL, { capture, secrets: [] });
  assert.deepEqual(outcome.answer, { reading: toPieces({ a: {} }), hit: false });
});

Deno.test("a worker that crashes or cannot start is an outcome, not a crash of ours", async () => {
  const serve = `import { serveJob } from "${
    import.meta.resolve("../../src/platform/worker.ts")
  }";`;
  using project = tempProject({
    "rejects.js": `${serve} serveJob(async () => { throw new Error("boom"); });`,
    "dies.js": `${serve} serveJob(() => new Promise(() => setTimeout(() => null.boom)));`,
  });
  const run = (name) => runJob(new URL(`file://${project.path(name)}`), {});
  for (const name of ["rejects.js", "dies.js"]) {
    const { ended, reason } = await run(name);
    assert.equal(ended, "crashed");
    assert.match(reason, /boom/);
  }
  assert.equal((await run("absent.js")).ended, "unavailable");
});

Deno.test("results come back from small pieces unchanged and in order", () => {
  const wide = Object.fromEntries(IDS.map((id) => [`k${id}`, [id]]));
  const text = JSON.stringify({ a: 1, odd: [0, { IDS, wide }, [IDS], {}], z: [] })
    .replace("odd", "__proto__");
  const pieces = toPieces(JSON.parse(text));
  const rebuilt = {};
  for (const piece of pieces) addPiece(rebuilt, piece);
  assert.equal(JSON.stringify(rebuilt), text);
  assert.ok(pieces.every((piece) => piece.length < text.length / 4));
});

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fits, jsonBytes, shorten } from "../../src/server/results/budget.ts";
import { present } from "../../src/server/results/present.ts";
import { readResult } from "../../src/server/results/read_result.ts";
import { createResultStore, keepResult, toStored } from "../../src/server/results/stored_result.ts";

const RUNS = { seed: 5, numRuns: 60 };
const BUDGET = 2048;
const decode = (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
const awkward = fc.string({ unit: fc.constantFrom(...'a"\\\n\0é€😀\ufeff'), minLength: 1 });
const longText = fc.tuple(awkward, fc.nat(1500)).map(([text, times]) => text.repeat(times));

function storage() {
  return { store: createResultStore(), owner: "me", budget: BUDGET };
}

const whole = ({ bytes }) => decode(bytes.read(0, bytes.length));

/** Stores a value, and gives the function that reads it. */
async function keep(value) {
  const place = storage();
  const handle = keepResult(await toStored(value), place);
  return (reading) => readResult(handle, reading, place);
}

function envelope(fields) {
  return { status: "success", scan_id: "1", tool: "t", command: "t", results: {}, ...fields };
}

Deno.test("fits agrees with the length of the JSON", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      assert.ok(fits(value, jsonBytes(value)));
      assert.ok(!fits(value, jsonBytes(value) - 1));
    }),
    { ...RUNS, numRuns: 300 },
  );
});

Deno.test("shortened text keeps both ends and whole characters", () => {
  fc.assert(
    fc.property(longText, (text) => {
      const short = shorten(`<${text}>`, 200);
      assert.ok(jsonBytes(short) <= 200 && /^<[^\ufffd]*>$/.test(short));
    }),
    RUNS,
  );
});

Deno.test("a large value is stored as exactly its JSON, with turns for other work", async () => {
  const rows = Array.from({ length: 100_000 }, (_, n) => ({ n, name: `é${n}`, gone: undefined }));
  const value = JSON.parse('{"__proto__": 1}');
  Object.assign(value, { rows, text: `a${"😀".repeat(50_000)}\n`, none: undefined });
  let turned = false;
  setTimeout(() => turned = true);
  const stored = await toStored(value);
  assert.ok(turned);
  assert.equal(whole(stored), JSON.stringify(value));
});

Deno.test("a reply keeps to the budget wherever the bulk is", async () => {
  await fc.assert(
    fc.asyncProperty(longText, longText, longText, async (output, stderr, word) => {
      const results = { raw_output: output };
      const rest = { stderr, error: stderr, command: word, argv: [word], page_state: { word } };
      const place = storage();
      const reply = await present(envelope({ results, ...rest }), place);
      const data = reply.structuredContent;
      assert.ok(jsonBytes(data) <= BUDGET);
      assert.deepEqual(JSON.parse(reply.content[0].text), data);
      const kept = (handle) => whole(place.store.get("me", handle));
      assert.equal(data.results?.raw_output ?? kept(data.result_handle), output);
      assert.equal(data.stderr_handle ? kept(data.stderr_handle) : data.stderr, stderr);
      if (data.results) return;
      assert.ok(output.startsWith(data.preview.head) && output.endsWith(data.preview.tail));
    }),
    RUNS,
  );
});

Deno.test("pages keep to the budget and add up to the text", async () => {
  await fc.assert(
    fc.asyncProperty(longText, fc.option(fc.integer({ min: 1, max: 9 })), async (long, length) => {
      const text = length ? [...long].slice(0, 50).join("") : long;
      const stored = await keep(text);
      let read = "";
      for (let offset = 0; offset !== undefined;) {
        const page = await stored({ offset, length: length ?? undefined });
        assert.ok(jsonBytes(page) <= BUDGET);
        [read, offset] = [read + page.text, page.next_offset];
      }
      assert.equal(read, text);
    }),
    RUNS,
  );
});

Deno.test("a search pages through every matching line within the budget", async () => {
  const lines = Array.from({ length: 3000 }, (_, n) => `€ ${n} ${n % 7 ? "closed" : "OPEN open"}`);
  const stored = await keep(lines.join("\n"));
  const found = [];
  for (let offset = 0; offset !== undefined;) {
    const page = await stored({ search: "Open", offset });
    assert.ok(jsonBytes(page) <= BUDGET);
    found.push(...page.matches);
    offset = page.next_offset;
  }
  assert.deepEqual(found.map(({ text }) => text), lines.filter((line) => line.includes("open")));
  assert.ok(found.every(({ line, text }) => lines[line - 1] === text));
});

Deno.test("a search makes headway on the widest possible match", async () => {
  const stored = await keep("\0".repeat(2000));
  const page = await stored({ search: "\0".repeat(100) });
  assert.ok(page.matches.length > 0 && jsonBytes(page) <= BUDGET);
  const middle = await stored({ search: "\0".repeat(100), offset: 900 });
  assert.ok(middle.matches.length > 0 && jsonBytes(middle) <= BUDGET);
});

Deno.test("a query's answer is paged too, and a bad or exploding query is refused", async () => {
  const stored = await keep({ rows: Array.from({ length: 5000 }, (_, n) => ({ n })) });
  assert.equal(
    (await stored({ query: "rows[?n > `4997`].n" })).text,
    "[4998,4999]",
  );
  const page = await stored({ query: "rows" });
  assert.ok(jsonBytes(page) <= BUDGET && page.next_offset > 0);
  for (const query of ["rows[", "abs(rows)"]) {
    await assert.rejects(stored({ query }), { code: "invalid_arguments" });
  }
  const exploding = [
    "[@,@][] | ".repeat(40) + "@",
    "`'` && " + "[@,@] | ".repeat(8) + "@ || `'`",
    "join(to_string(rows[:200]), rows[].to_string(n))",
    `rows[].['${"x".repeat(900)}']`,
  ];
  for (const query of exploding) {
    await assert.rejects(stored({ query }), /times the result's size/, query);
  }
  const wide = "rows[7].{a:n,b:n,c:n,d:n,e:n,f:n} | [a,b,c,d,e,f]";
  assert.equal((await stored({ query: wide })).text, "[7,7,7,7,7,7]");
});

Deno.test("an image goes beside the envelope and outside the budget", async () => {
  const image = { mime_type: "image/png", data: "AAAA".repeat(9000) };
  const reply = await present(envelope({ results: { image, url: "u" } }), storage());
  assert.deepEqual(reply.content[1], { type: "image", mimeType: "image/png", data: image.data });
  assert.equal(reply.structuredContent.results.url, "u");
  const other = { image: { ...image, data: `${image.data}not base64!!` } };
  assert.equal((await present(envelope({ results: other }), storage())).content.length, 1);
});

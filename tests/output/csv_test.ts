import assert from "node:assert/strict";
import * as fc from "fast-check";
import { assertUnreadable, compile, rows } from "./support.ts";

const csv = (options) => ({ format: "csv", csv: options });

Deno.test("every dialect gives the same rows", async () => {
  const dialects = [
    "\ufeffid,n\r\n1,a\r\n",
    "id;n\n1;a",
    "id\tn\n1\ta\n",
    "id|n\n1|a\n",
    "id,n\r1,a\r",
    "\n\nid,n\n\n  \n1,a\r\n\n",
    "sep=:\r\nid:n\r\n1:a\r\n",
    'id , n\n"1" , "a"\n',
    "id,n,,\n1,a,,\n",
    "\x1b[1mid\x1b[0m,n\n1,a\n",
  ];
  for (const text of dialects) {
    assert.deepEqual(await rows("csv", text), [{ id: "1", n: "a" }], JSON.stringify(text));
  }
});

Deno.test("other delimiters inside cells do not mislead the guess", async () => {
  assert.deepEqual(await rows("csv", "a, b;c\n1;2,5\n3;4\n"), [
    { "a, b": "1", c: "2,5" },
    { "a, b": "3", c: "4" },
  ]);
  assert.deepEqual(await rows("csv", '"a;b;c",d\n"1;2;3",4\n'), [{ "a;b;c": "1;2;3", d: "4" }]);
  assert.deepEqual(await rows("csv", "a\tb\tc\n\t\t3\n"), [{ a: "", b: "", c: "3" }]);
});

Deno.test("cells stay text, and quotes keep line breaks and padding", async () => {
  assert.deepEqual(await rows("csv", 'a,b,c,d\n02134,"x\n\ny"," ""z"" "\n'), [
    { a: "02134", b: "x\n\ny", c: ' "z" ', d: "" },
  ]);
});

Deno.test("data is never lost or shifted silently", async () => {
  await assertUnreadable("csv", "a,b\n1,2\n1,2,3\n", /row 3 has 3 cells/);
  assert.deepEqual(await rows("csv", "a,a\n1,2\n"), [{ a: "1", a_2: "2" }]);
  await assertUnreadable("csv", 'a,b\n1,"2\n3,4\n', /row 2 opens a quote/);
  await assertUnreadable("csv", "Report\nMonday\na,b\n1,2", /row 3.*skip_lines/);
  for (const text of ["Report\na,b\n1,2", "Report\na;b\n1;2", "Report,\na,b", "Q1, Q2\na;b\n1;2"]) {
    await assertUnreadable("csv", text, /skip_lines/);
  }
});

Deno.test("[output.csv] settles what cannot be guessed", async () => {
  assert.deepEqual(await rows(csv({ skip_lines: 2 }), 'A "title\r\n\r\na;b\n1;2'), [
    { a: "1", b: "2" },
  ]);
  assert.deepEqual(await rows(csv({ header: false, delimiter: ":" }), "a:b,c\n"), [["a", "b,c"]]);
  assert.deepEqual(await rows(csv({ header: ["x", "y"] }), "1,2\n"), [{ x: "1", y: "2" }]);
  assert.deepEqual(await rows(csv({ delimiter: "," }), "cmd\na|b\n"), [{ cmd: "a|b" }]);
  assert.deepEqual(await rows(csv({ skip_lines: 9 }), "a\nb\n"), []);
});

Deno.test("bad [output.csv] options are load errors", () => {
  const { faults } = compile(csv({ delimiter: "\\t", header: ["a", "a"], skip_lines: -1 }));
  assert.deepEqual(
    Object.keys(faults).sort(),
    ["output.csv.delimiter", "output.csv.header", "output.csv.skip_lines"],
  );
});

Deno.test("truncation costs only the record that was cut", async () => {
  for (const tail of ["3,4", '3,"x\ny', '3,"x\n', ""]) {
    const parsed = await rows("csv", `a,b\n1,2\n${tail}`, { truncated: true });
    assert.deepEqual(parsed, [{ a: "1", b: "2" }]);
  }
});

Deno.test("headers named like Object's own members are data", async () => {
  const parsed = await rows("csv", "__proto__,constructor\n1,2\n");
  assert.equal(JSON.stringify(parsed), '[{"__proto__":"1","constructor":"2"}]');
});

Deno.test("quoted cells come back exactly, whatever the delimiter", () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a",;|\t\r\n é') });
  const table = fc.array(fc.record({ a: cell, b: cell }, { noNullPrototype: true }));
  return fc.assert(
    fc.asyncProperty(table, fc.constantFrom(...",;|\t"), async (records, delimiter) => {
      const line = (cells) => cells.map((c) => `"${c.replaceAll('"', '""')}"`).join(delimiter);
      const text = [["a", "b"], ...records.map(Object.values)].map(line).join("\n");
      assert.deepEqual(await rows("csv", text), records);
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("the csv-spectrum cases", async () => {
  const dir = new URL(".", import.meta.resolve("csv-spectrum"));
  const names = [...Deno.readDirSync(new URL("csvs", dir))].map(({ name }) => name.slice(0, -4));
  assert.equal(names.length, 12);
  for (const name of names) {
    let expected = JSON.parse(Deno.readTextFileSync(new URL(`json/${name}.json`, dir)));
    // This case's answer is not a list, and has a phone number that its own CSV does not.
    if (name === "location_coordinates") {
      expected = [{ ...expected, "Contact Phone Number": "2095257564" }];
    }
    const bytes = Deno.readFileSync(new URL(`csvs/${name}.csv`, dir));
    assert.deepEqual(await rows("csv", bytes), expected, name);
  }
});

Deno.test("with quotes = false, a quote is an ordinary character", async () => {
  const parsed = await rows(csv({ delimiter: "\t", quotes: false }), 'a\tb\n"x\t"y" z\n');
  assert.deepEqual(parsed, [{ a: '"x', b: '"y" z' }]);
});

Deno.test("two delimiters that fit equally well are not guessed between", async () => {
  await assertUnreadable("csv", "Price, EUR;name\n1,5;x\n", /equally well; set delimiter/);
});

Deno.test("a title with more cells than the rows is not taken for the header", async () => {
  await assertUnreadable(
    "csv",
    "Report, May, 2024\na,b\n1,2\n",
    /no row has the 3 cells.*skip_lines/,
  );
});

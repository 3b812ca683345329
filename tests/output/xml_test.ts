import assert from "node:assert/strict";
import { assertUnreadable, latin1, results, utf16le } from "./support.ts";

Deno.test("elements hold attributes, trimmed text and children", async () => {
  const xml =
    `<?xml version="1.0"?>\n<!-- note --><r a=" 02 "> x <?pi it's?><b>1</b><?pi it's?><b/><c/>y </r>\n`;
  assert.deepEqual(await results("xml", xml), {
    r: { "@a": " 02 ", b: [{ "#text": "1" }, {}], c: {}, "#text": "x y" },
  });
});

Deno.test("references are decoded once, and never inside CDATA", async () => {
  const xml = `<r a="&amp;lt;&#x1F642;&#10;'>">&lt;&#233;&apos;<![CDATA[&amp;<b>]]></r>`;
  assert.deepEqual(await results("xml", xml), {
    r: { "@a": "&lt;🙂\n'>", "#text": "<é'&amp;<b>" },
  });
});

Deno.test("xml_arrays makes a list of one", async () => {
  const section = { format: "xml", xml_arrays: ["p"] };
  assert.deepEqual(await results(section, "<r><p/></r>"), { r: { p: [{}] } });
  assert.deepEqual(await results(section, "<r><p/><p/></r>"), { r: { p: [{}, {}] } });
});

Deno.test("malformed XML is a parse error", async () => {
  const malformed = [
    ...["<a><b>x</b><c", "<a><b></a></b>", "<a>", "words", "<a/>words", "words<a/>", "<a b=1/>"],
    ...['<a b="1" b="2"/>', "<a><!-- </a>", "<a><![CDATA[</a>", "<a/><b/>", "<a></a><a></a>"],
    ...["<a/><a/>", "<!-- only -->", "<a>1 < 2</a>", "<a/></b>"],
  ];
  for (const xml of malformed) await assertUnreadable("xml", xml, /cannot be read as XML/);
  await assertUnreadable("xml", "\n\n<a>\n</b>", /line 4/);
  await assertUnreadable("xml", "<a><b>", /max_bytes/, { truncated: true });
});

Deno.test("only a bare DOCTYPE can be admitted, and only by the manifest", async () => {
  const bare = { format: "xml", allow_bare_doctype: true };
  await assertUnreadable("xml", "<!DOCTYPE r><r/>", /DOCTYPE or ENTITY.*allow_bare_doctype/);
  assert.deepEqual(await results(bare, "<!-- <x> -->\n<!DOCTYPE r>\n<r/>"), { r: {} });
  const refused = [
    ...['<!DOCTYPE r SYSTEM "r.dtd"><r/>', "<!DOCTYPE r []><r/>", "<!doctype r><r/>"],
    ...["<!DOCTYPE r><!DOCTYPE r><r/>", '<!DOCTYPE r><r><!entity a "b"></r>'],
    ...["<r><!DOCTYPE r></r>", "<!DOC\x1b[0mTYPE r []><r/>", "<!ENT<!DOCTYPE r>ITY a 'b'><r/>"],
  ];
  for (const xml of refused) await assertUnreadable(bare, xml, /DOCTYPE or ENTITY/);
  await assertUnreadable("xml", utf16le("\ufeff<!DOCTYPE r []><r/>"), /DOCTYPE or ENTITY/);
});

Deno.test("the declared encoding is honoured", async () => {
  const xml = (encoding) => `<?xml version="1.0" encoding="${encoding}"?><r>é</r>`;
  const expected = { r: { "#text": "é" } };
  assert.deepEqual(await results("xml", latin1(xml("ISO-8859-1"))), expected);
  assert.deepEqual(await results("xml", utf16le(`\ufeff${xml("UTF-16")}`)), expected);
  assert.deepEqual(await results("xml", xml("UTF-16")), expected);
  assert.deepEqual(await results("xml", xml("ISO-8859-1"), { charset: "utf-8" }), expected);
});

Deno.test("names of Object's own members are data", async () => {
  for (const name of ["__proto__", "constructor", "prototype", "toString", "hasOwnProperty"]) {
    const parsed = await results(
      "xml",
      `<${name} ${name}="1"><${name}/><${name}>x</${name}></${name}>`,
    );
    const expected = `{"N":{"@N":"1","N":[{},{"#text":"x"}]}}`.replaceAll("N", name);
    assert.equal(JSON.stringify(parsed), expected);
  }
  await results("xml", "<r><__proto__><polluted/></__proto__></r>");
  assert.equal({}.polluted, undefined);
});

Deno.test("nesting is limited, and the limit is named", async () => {
  const nested = (depth) => "<a>".repeat(depth) + "</a>".repeat(depth);
  assert.equal(JSON.stringify(await results("xml", nested(256))).split("a").length, 257);
  await assertUnreadable("xml", nested(20_000), /limit of 256/);
});

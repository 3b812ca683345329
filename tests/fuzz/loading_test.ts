import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ARG_TYPES } from "../../src/core/args/types.ts";
import { commandToml, refusesToLoad } from "../support/manifests.ts";
import { openDocuments } from "./documents.ts";
import { dataOf, pathsOf, textOf, withName, withValue } from "./mutations.ts";
import { holdsFor, resultOrRefusal, SCALE, soup } from "./support.ts";

const NAMES = ["", "__proto__", "constructor", "toString", "a", "0", "_a", "a.b", "$ref", "\0"];
const VALUES = [
  undefined,
  ...[true, -1, 1.5, "", "x", "__proto__", "constructor", "{a}", "{_secret:k}"],
  ...["nan", "-inf", "9223372036854775807", "1979-05-27", "07:32:00"].map((text) => `RAW:${text}`),
  ...[[], [""], [1, "a"], [[]], [{}], ["RAW:9223372036854775807"], ["RAW:nan"]],
  ...[{}, { a: {} }, { toString: 1 }, { $ref: "#" }],
];

const TEXT = soup([
  ..."{}'\"\\ /:.*?#[]()-=%$\0\n",
  ...[
    "{a}",
    "{list}",
    "{input}",
    "{_more}",
    "{_mode_flags}",
    "{_secret:k}",
    "{_root:r}",
    "{_a_ip}",
  ],
  ...[
    "{_output_file}",
    "{constructor}",
    "https://",
    "example.com",
    "echo",
    "a == x",
    "(?P<n>",
    "..",
  ],
], 6);

function survives(document, text: string) {
  return resultOrRefusal(() => document.use(text)).catch((cause) => {
    throw new Error(`${cause.stack}\nfrom:\n${text}`);
  });
}

Deno.test("the documents that are mutated are valid", async () => {
  using all = openDocuments();
  for (const { name, text, use } of all.documents) assert.ok(await use(text), name);
});

Deno.test("a wrong value or name at any key loads or is refused", async () => {
  using all = openDocuments();
  const faults = new Map();
  const seen = new Set();
  for (const document of all.documents) {
    const data = dataOf(document.text);
    for (const path of pathsOf(data, document.keys)) {
      // The quick form tries a key that many documents share in the first of them.
      const key = path.join(".").replace(/^args\.\w+\./, "args.");
      if (SCALE === 1 && seen.has(key)) continue;
      seen.add(key);
      const changed = [
        ...VALUES.map((value) => withValue(data, path, value)),
        ...NAMES.map((name) => withName(data, path, name)),
      ];
      for (const text of new Set(changed.map(textOf))) {
        await survives(document, text)
          .catch(({ message }) => faults.set(message.split("\n", 2).join(), `${path}: ${message}`));
      }
    }
  }
  assert.equal([...faults.values()].join("\n\n"), "");
});

Deno.test("several changes to a document's structure load or are refused", async () => {
  using all = openDocuments();
  const value = fc.oneof(
    TEXT,
    fc.array(TEXT, { maxLength: 3 }),
    fc.constantFrom(...VALUES),
    fc.constantFrom(true, false, 0, 1, 3, ...Object.keys(ARG_TYPES)),
  );
  for (const document of all.documents) {
    const data = dataOf(document.text);
    const path = fc.oneof(
      ...[document.keys, undefined].map((keys) => fc.constantFrom(...pathsOf(data, keys))),
    );
    const changes = fc.array(fc.tuple(path, value), { minLength: 1, maxLength: 3 });
    await holdsFor(changes, 100, (changes) => {
      const changed = changes.reduce((data, change) => withValue(data, ...change), data);
      return survives(document, textOf(changed));
    });
  }
});

Deno.test("edits to a document's text load or are refused", async () => {
  using all = openDocuments();
  const piece = soup([..."\"'[]{}=.,#\\\n\r\t 0a\ufeff\ud800", '"""', "[[", "\\u0000", "1e999"], 2);
  for (const document of all.documents) {
    const edit = fc.tuple(fc.noBias(fc.nat(document.text.length)), fc.nat(6), piece);
    await holdsFor(fc.array(edit, { minLength: 1, maxLength: 2 }), 100, (edits) => {
      const splice = (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut);
      return survives(document, edits.reduce(splice, document.text));
    });
  }
});

Deno.test("a variable that no object could carry is refused, and not dropped", () => {
  refusesToLoad(commandToml(["echo"], { command: 'env.__proto__ = "x"' }), /__proto__/);
});

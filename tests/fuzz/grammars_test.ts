import assert from "node:assert/strict";
import * as fc from "fast-check";
import { tokenizeTemplate, validateArg } from "../../mod.ts";
import { ARG_TYPES } from "../../src/core/args/types.ts";
import { holds, parseCondition } from "../../src/core/template/condition.ts";
import { splitPlaceholders } from "../../src/core/template/placeholders.ts";
import { holdsFor, resultOrRefusal, soup } from "./support.ts";

const TEMPLATE = soup([..."{}'\"\\ \t\n-=a", "{a}", "{{", "}}", "{_secret:k}", "{_root:r}"]);

Deno.test("any template is split or refused", () =>
  holdsFor(TEMPLATE, 500, async (text) => {
    const tokens = await resultOrRefusal(() => tokenizeTemplate(text));
    if (!/['"\\]/.test(text)) assert.deepEqual(tokens, text.split(/\s+/).filter(Boolean));
  }));

Deno.test("words with every character escaped come back as literal text", () =>
  holdsFor(fc.array(TEMPLATE.filter(Boolean)), 300, (words) => {
    const template = words.map((word) => word.replace(/[^]/g, "\\$&")).join(" ");
    const parts = tokenizeTemplate(template).map((token) => splitPlaceholders(token));
    assert.deepEqual(parts, words.map((word) => [word]));
  }));

Deno.test("text splits at its placeholders and joins up again", () =>
  holdsFor(TEMPLATE, 500, (text) => {
    const parts = splitPlaceholders(text);
    const written = parts.map((part) =>
      typeof part === "string" ? part.replace(/[{}]/g, "$&$&") : `{${part.name}}`
    );
    assert.deepEqual(splitPlaceholders(written.join("")), parts);
  }));

Deno.test("any text is a whole condition or none", () => {
  const text = soup([..."a '\"()!=", "==", "!=", " and ", " or ", "a == 'x'", "b != y"], 7);
  return holdsFor(text, 1000, (text) => {
    const condition = parseCondition(text);
    if (!condition) return;
    const operators = text.replace(/'[^']*'|"[^"]*"/g, "").match(/[=!]=/g);
    assert.equal(condition.flat().length, operators.length);
  });
});

Deno.test("a condition means what it says, with and binding before or", () => {
  const literal = fc.constantFrom("", "x", "a or b", "x and", "==");
  const comparison = fc.tuple(fc.constantFrom("a", "or", "and"), fc.boolean(), literal);
  const some = (item) => fc.array(item, { minLength: 1, maxLength: 3 });
  const values = fc.record({ a: literal, or: literal, and: literal });
  return holdsFor(fc.tuple(some(some(comparison)), values), 300, ([alternatives, values]) => {
    const text = alternatives.map((all) =>
      all.map(([name, equal, to]) => `${name} ${equal ? "==" : "!="} '${to}'`).join(" and ")
    ).join(" or ");
    assert.equal(
      holds(parseCondition(text), (name) => values[name]),
      alternatives.some((all) => all.every(([name, equal, to]) => (values[name] === to) === equal)),
    );
  });
});

Deno.test("a duration is seconds, or parts whose units fall", () =>
  holdsFor(soup([..."0159hms.- ", "ms", "30m", "1h", "5s", "9ms"], 5), 1000, async (text) => {
    const parts = [...text.matchAll(/[0-9]+(h|ms|m|s)/g)];
    const ranks = parts.map(([, unit]) => ["h", "m", "s", "ms"].indexOf(unit));
    const valid = /^[0-9]+$/.test(text) || (text !== "" &&
      parts.map(([part]) => part).join("") === text &&
      ranks.every((rank, at) => at === 0 || rank > ranks[at - 1]));
    const value = await resultOrRefusal(() => validateArg({ type: "duration" }, text));
    assert.equal(value, valid ? text : undefined);
  }));

Deno.test("any value of any type is accepted or refused", () => {
  const type = fc.constantFrom(...Object.keys(ARG_TYPES));
  const exotic = { withBigInt: true, withDate: true, withMap: true, withNullPrototype: true };
  const value = fc.oneof(
    soup([..."0123456789.:/-+e;A ", "http://", "example.com", "::", "true", ".."]),
    fc.anything({ ...exotic, withBoxedValues: true, withSparseArray: true, maxDepth: 2 }),
  );
  return holdsFor(fc.tuple(type, fc.boolean(), value), 1000, ([type, list, value]) => {
    const needs = { enum: { allowed: [1, "A"] }, regex_match: { pattern: "A+" } }[type];
    const definition = { type, ...needs, ...list && { list, max_items: 3 } };
    return resultOrRefusal(() => validateArg(definition, value));
  });
});

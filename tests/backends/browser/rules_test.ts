import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fit } from "../../../src/backends/browser/fit.ts";
import { approveHost } from "../../../src/backends/browser/host_rules.ts";
import { compileManifest } from "../../../src/manifest/compile.ts";
import { REPO } from "../../support/project.ts";
import { COMMANDS, manifest } from "./site.ts";

// Only judged, never dialled.
const PUBLIC = "93.184.216.34";

Deno.test("hosts are judged by the manifest first, and then by the operator", async () => {
  const lookups: string[] = [];
  const judge = (host: string, domains, scope = undefined, answer = PUBLIC) =>
    approveHost(host, { domains, scope, resolver: (name) => (lookups.push(name), [answer]) })
      .then(String, (refusal) => `${refusal.code}: ${refusal.message}`);
  const listed = {
    allowed_domains: ["*.Site.test", "exact.test", "localhost", "[::1]"],
    blocked_domains: ["admin.site.test"],
  };
  for (const host of ["site.test", "evilsite.test", "a.exact.test", "exact.test.evil.test"]) {
    assert.match(await judge(host, listed), /^out_of_scope: .* is not in \[browser.scope\]/);
  }
  assert.match(await judge("ADMIN.site.test.", listed), /blocked_domains/);
  assert.match(await judge("site.test", undefined), /is not in/);
  assert.deepEqual(lookups, []);
  for (const host of ["a.site.test", "a.b.site.test", "EXACT.test."]) {
    assert.equal(await judge(host, listed), PUBLIC);
  }
  const lifted = { allow_internal: ["127.0.0.0/8", "::1/128", "169.254.0.0/16"] };
  assert.match(await judge("localhost", listed, undefined, "127.0.0.1"), /block_internal/);
  assert.equal(await judge("localhost", listed, lifted, "127.0.0.1"), "127.0.0.1");
  assert.equal(await judge("0:0::1", listed, lifted), "::1");

  const open = { allow_external: true, blocked_domains: ["127.0.0.2"] };
  assert.equal(await judge("any.test", open), PUBLIC);
  assert.match(await judge("any.test", open, undefined, "10.0.0.1"), /block_internal/);
  assert.match(await judge("any.test", open, lifted, "169.254.1.1"), /always blocked/);
  assert.match(await judge("any.test", open, { blocked_domains: ["*.test"] }), /blocked by/);
  for (const host of ["127.0.0.2", "::ffff:127.0.0.2", "0x7f.2", "alias.test"]) {
    assert.match(await judge(host, open, lifted, "127.0.0.2"), /blocked_domains/);
  }
});

Deno.test("a browser manifest is checked at load", () => {
  const arg = (name: string) => `[browser.commands.click.args.${name}]\ntype = "string"\n`;
  const badRules = ["*", "https://a.test", "a.test:80", "a.test/x", "a.*.test", "*.127.0.0.1"];
  const cases = [
    [{ commands: ["navigte"] }, /unknown browser command 'navigte'[^]*did you mean 'navigate'/],
    [{ commands: ["constructor"] }, /unknown browser command 'constructor'/],
    [{ extra: arg("selecter") }, /unknown click argument 'selecter'[^]*did you mean 'selector'/],
    [{ extra: `${arg("selector")}list = true` }, /cannot be a list/],
    [{ scope: "" }, /navigate needs a \[browser.scope\]/],
    [{ browser: `engine = "bidi"` }, /unknown browser engine 'bidi'/],
    ...[...badRules, "127.1", "a..test", "é.test", "10.0.0.0/8", ""].map((rule) => [
      { scope: `allowed_domains = ["${rule}"]` },
      /in allowed_domains is not a domain rule/,
    ]),
  ];
  for (const [settings, message] of cases) {
    assert.throws(() => compileManifest(manifest(settings)), { code: "invalid_manifest", message });
  }
  assert.throws(() => compileManifest(manifest().replace("has_forms", "has_form")), /'has_forms'/);
  const names = compileManifest(manifest()).operations.map(({ subCommand }) => subCommand);
  assert.deepEqual(names.toSorted(), COMMANDS.toSorted());
  const example = Deno.readTextFileSync(`${REPO}/examples/browser/portal.clad.toml`);
  assert.deepEqual(compileManifest(example).warnings, []);
});

Deno.test("a result of any shape is cut to valid JSON within its limit", () => {
  const results = fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: "binary" }));
  fc.assert(
    fc.property(results, fc.integer({ min: 2, max: 300 }), (result, limit) => {
      const { output, truncated } = fit(result, limit);
      assert.ok(output.length <= limit);
      const kept = JSON.parse(new TextDecoder().decode(output));
      assert.equal(truncated, JSON.stringify(kept) !== JSON.stringify(result));
    }),
    { seed: 1, numRuns: 300 },
  );
});

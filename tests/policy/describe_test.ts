import assert from "node:assert/strict";
import * as fc from "fast-check";
import { describePlan } from "../../src/policy/approvals/describe.ts";
import { plan } from "./plan.ts";

Deno.test("an approver sees the whole of a command", () => {
  const confinement = { sandbox: "bubblewrap", network: false, read: ["/srv"], write: [] };
  const shown = describePlan(plan({ stdin: "a\n\nb", cwd: "/srv", env: { A: "1" }, confinement }));
  assert.deepEqual(shown.split("\n"), [
    "Caller:      ops-agent",
    "Tool:        restart",
    "Risk tier:   high",
    "Reason:      risk_tier 'high' requires explicit approval",
    "Command:     systemctl restart nginx",
    "Stdin:",
    "  | a",
    "  |",
    "  | b",
    "Folder:      /srv",
    "Environment:",
    '  A = "1"',
    "Arguments:",
    '  unit = "nginx"',
    'Confinement: bubblewrap, no network, reads ["/srv"], writes []',
    "Timeout:     30s",
  ]);
});

Deno.test("an approver sees the whole of a request, however long", () => {
  const body = `${"x".repeat(100_000)}END`;
  const shown = describePlan(plan({
    http_method: "DELETE",
    http_url: "https://example.com/users/7",
    http_headers: { Authorization: "Bearer [redacted]" },
    http_body: body,
  }));
  assert.match(shown, /^Request: +DELETE https:\/\/example.com\/users\/7$/m);
  assert.match(shown, /^ {2}Authorization = "Bearer \[redacted\]"$/m);
  assert.ok(shown.includes(`Body:\n  | ${body}\n`));
});

function everywhere(text: string) {
  return describePlan(plan({
    principal: text,
    tool: text,
    command: text,
    cwd: text,
    env: { [text]: text },
    mapped_args: { list: [text] },
    resolvedArgs: { [text]: text },
    confinement: { sandbox: "bubblewrap", network: true, read: [text], write: [text] },
    authorization: { decision: "needs_approval", reason: text },
  }));
}

Deno.test("no value can hide text, reorder it or start a line", () => {
  const lines = everywhere("x").split("\n").length;
  const tricks = "\n\r\v\f\b\t\x1b\x7f\x85\x9b\u2028\u2029\u202e\u2066\u200b\u200f\ufeff\u00a0" +
    "\u3000\u2800\u3164\ufe0f\u{e0041}\ud800";
  for (const trick of tricks) {
    const shown = everywhere(`a${trick}Risk tier: low`);
    assert.match(shown, /^[ -~\n]*$/);
    // A command's lines stand behind a bar, like those of stdin.
    const barred = trick === "\n" ? ["  | a", "  | Risk tier: low"] : [];
    assert.deepEqual(shown.match(/^ +\|.*/gm) ?? [], barred);
    assert.equal(shown.split("\n").length, lines + barred.length);
    const stdin = describePlan(plan({ stdin: `a${trick}Risk tier: low` }));
    assert.match(stdin, /^[ -~\n]*$/);
    assert.equal(stdin.match(/^Risk tier/gm)!.length, 1);
  }
  assert.match(everywhere(`a${" ".repeat(300)}b `), /^Tool: +a\\\{300 spaces\}b\\\{1 space\}$/m);
  assert.match(everywhere("Zoë 東京"), /^Tool: +Zoë 東京$/m);
});

Deno.test("what is shown can be read back to exactly one text", () => {
  const piece = fc.constantFrom("\\", "u{", "{", "202e}", "\u202e", " ", "1 space}", "\n", "a");
  const readBack = (shown: string) =>
    shown.replace(
      /\\u\{(\w+)\}|\\\{(\d+) spaces?\}/g,
      (_, hex, count) => hex ? String.fromCodePoint(parseInt(hex, 16)) : " ".repeat(count),
    );
  fc.assert(
    fc.property(fc.string({ unit: piece }), (command) => {
      const [, line, lines] = /^Command:(?: {5}(.*)|((?:\n {2}\|.*)+))$/m
        .exec(describePlan(plan({ command })))!;
      const shown = line ?? lines.replace(/\n {2}\| ?/g, "\n").slice(1);
      assert.equal(readBack(shown), command);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { operation, PERMIT_ALL, policiesOf } from "./support.ts";

function decide(policies, type: string, x: unknown) {
  const list = Array.isArray(x) ? ", list = true, max_items = 9" : "";
  const tool = operation("t", { x: `type = "${type}"${list}` });
  return policies.decide({ principal: "a", operation: tool, args: { x }, approved: false });
}

const rule = (effect: string, condition: string) =>
  `${effect} (principal, action, resource) when { ${
    condition.replaceAll("X", "context.args.x")
  } };`;

Deno.test("arguments have their real types", async () => {
  const cases = [
    ["integer", -5, "X == -5"],
    ["integer", "9007199254740993", "X == 9007199254740993 && X > 9007199254740992"],
    ["integer", "-9223372036854775808", "X == -9223372036854775808"],
    ["port", [80, 443], "[22, 80, 443].containsAll(X)"],
    ["boolean", false, "!X"],
    ["number", 2, 'X == decimal("2.0")'],
    ["number", -0.0001, 'X.lessThan(decimal("0.0"))'],
    ["duration", "90", 'X == duration("1m30s")'],
    ["duration", "1h2m3s4ms", 'X == duration("1h2m3s4ms")'],
    ["string", "443", 'X == "443"'],
    ["ip_address", "10.0.1.5", 'X == ip("10.0.1.5")'],
    ["ip_address", "::FFFF:10.0.1.5", 'X == ip("10.0.1.5")'],
    ["ip_address", "0:0:0:0:0:ffff:a00:105", 'X == ip("10.0.1.5")'],
    ["ip_address", "64:ff9b::10.0.1.5", 'X == ip("64:ff9b::a00:105")'],
    ["cidr", "::ffff:10.0.1.0/120", 'X == ip("10.0.1.0/24")'],
    ["cidr", "10.0.1.5/24", 'X == ip("10.0.1.0/24")'],
    ["cidr", "0.0.0.0/0", 'X == ip("0.0.0.0/0")'],
    ["cidr", "::ffff:0:0/95", "X.isIpv6()"],
    ["cidr", "2001:db8::/48", 'X.isInRange(ip("2001:db8::/32"))'],
    [
      "scope_target",
      "WWW.Example.com",
      'X == { text: "WWW.Example.com", name: "www.example.com" }',
    ],
    ["url", "HTTPS://Example.com/a", 'X.name == "example.com" && X.port == 443 && !(X has ip)'],
    ["url", "http://10.0.1.5:81/", 'X.ip == ip("10.0.1.5") && X.port == 81 && X.scheme == "http"'],
    ["url", "ssh://Example.com", 'X.name == "example.com" && !(X has port)'],
  ];
  for (const [type, value, condition] of cases) {
    const decision = decide(await policiesOf(rule("permit", condition)), type, value);
    assert.equal(decision.allowed, true, `${type} ${value}: ${decision.reason}`);
  }
});

Deno.test("one short policy keeps a target inside a range", async () => {
  const policies = await policiesOf(
    rule("permit", 'X has ip && X.ip.isInRange(ip("10.0.1.0/24"))'),
  );
  for (const inside of ["10.0.1.7", "10.0.1.0/24", "10.0.1.128/25", "::ffff:10.0.1.7"]) {
    assert.equal(decide(policies, "scope_target", inside).allowed, true, inside);
  }
  for (const outside of ["10.0.2.1", "10.0.1.0/23", "10.0.1.7/8", "10.0.1.7.example.com", "::/0"]) {
    assert.match(decide(policies, "scope_target", outside).reason, /^no Cedar policy/, outside);
  }
});

Deno.test("a forbid on an address that does not test for one denies a name", async () => {
  const policies = await policiesOf(PERMIT_ALL + rule("forbid", "X.ip.isLoopback()"));
  assert.equal(decide(policies, "scope_target", "10.0.1.7").allowed, true);
  assert.equal(decide(policies, "scope_target", "example.com").allowed, false);
});

Deno.test("a value that Cedar cannot hold denies wherever a policy weighs it", async () => {
  const cases = [
    ["number", 1.00001, 'X.greaterThan(decimal("1.0"))'],
    ["number", 1e-7, 'X.greaterThan(decimal("0.0"))'],
    ["number", 1e15, 'X.greaterThan(decimal("1.0"))'],
    ["integer", "9223372036854775808", "X > 5"],
    ["duration", "99999999999999999999h", 'X > duration("1h")'],
    ["string", "rm\ud800", 'X like "rm*"'],
  ];
  for (const [type, value, condition] of cases) {
    const guarded = await policiesOf(
      PERMIT_ALL + rule("forbid", `context.args has x && ${condition}`),
    );
    assert.match(decide(guarded, type, value).reason, /cannot hold the value of 'x' exactly/);
    assert.equal(
      decide(await policiesOf(rule("permit", `!(${condition})`)), type, value).allowed,
      false,
    );
    assert.equal(decide(await policiesOf(PERMIT_ALL), type, value).allowed, true);
  }
  const listed = await policiesOf(rule("permit", '[decimal("1.0")].containsAll(X)'));
  assert.equal(decide(listed, "number", [1, 1.00001]).allowed, false);
});

Deno.test("no number is rounded under a limit", async () => {
  const policies = await policiesOf(rule("permit", 'X.lessThanOrEqual(decimal("1.5"))'));
  const near = fc.double({ min: 1.4999, max: 1.5001, noNaN: true });
  fc.assert(
    fc.property(
      fc.oneof(near, fc.double({ noNaN: true, noDefaultInfinity: true })),
      (value) => value <= 1.5 || !decide(policies, "number", value).allowed,
    ),
    { seed: 1, numRuns: 200 },
  );
  assert.equal(decide(policies, "number", 1.5).allowed, true);
});

Deno.test("an empty default is an empty string, and never a zero", async () => {
  const present = await policiesOf(rule("permit", "context.args has x"));
  assert.equal(decide(present, "string", "").allowed, true);
  assert.match(decide(present, "integer", "").reason, /^no Cedar policy/);
});

/** Our reading of hosts and ranges against other parsers'. Nothing here connects or resolves. */
import assert from "node:assert/strict";
import { BlockList, isIP } from "node:net";
import * as fc from "fast-check";
import { checkScope, validateArg } from "../../mod.ts";
import { parseHost } from "../../src/core/net/host.ts";
import { ALWAYS_BLOCKED, INTERNAL } from "../../src/core/net/policy.ts";
import { blocklist, contains, parseAddress, parseCidr } from "../../src/core/net/range.ts";
import { urlHost } from "../../src/core/net/url.ts";
import { holdsFor, resultOrRefusal, soup } from "./support.ts";

const ADDRESS_PIECES = [
  ..."0125f.::",
  "::",
  "ffff",
  "255",
  "256",
  "0x7f",
  "010",
  "192.0.2.7",
  "db8:",
];
const HOST = fc.oneof(
  soup(ADDRESS_PIECES),
  soup([..."a1.-_*%\t\u3002\u212a\uff11\u00ad", "example", ".com", "xn--", "0x", "%2e", "A"], 5),
  fc.ipV4Extended(),
  fc.ipV6(),
  fc.domain(),
);
const NOISE = fc.oneof(fc.constant(""), soup([..."@:/\\?#[].&0", ":80", "example.org", "%40"], 3));
const URLS = fc.tuple(fc.constantFrom("http://", "HTTPS://", "http:/", "http:"), NOISE, HOST, NOISE)
  .map(([scheme, before, host, after]) =>
    scheme + before + (host.includes(":") ? `[${host}]` : host) + after
  );

Deno.test("a URL that passes has the host that the WHATWG parser sees", async () => {
  let passed = 0;
  await holdsFor(URLS, 3000, async (url) => {
    const byScope = await resultOrRefusal(() => {
      const everything = ["0.0.0.0/0", "::/0"];
      checkScope(url, { allowed_cidrs: everything, allowed_domains: ["*.com", "*.org"] });
      return true;
    });
    const byType = await resultOrRefusal(() =>
      validateArg({ type: "url", allow_query: true }, url)
    );
    if (!byType && !(byScope && url.includes("://"))) return;
    passed++;
    const [ours, theirs] = [urlHost(url), new URL(url).hostname];
    if (ours.kind === "name") assert.equal(ours.name, theirs);
    else assert.deepEqual(ours.range, parseAddress(theirs.replace(/[[\]]/g, "")));
  });
  assert.ok(passed > 100, `only ${passed} URLs passed`);
});

Deno.test("we and node:net agree on what an address is, and no name reads as one", () =>
  holdsFor(HOST, 3000, (text) => {
    const host = parseHost(text);
    assert.equal(host?.kind === "ip", isIP(text) !== 0 && !text.includes("%"));
    if (host?.kind === "name") assert.equal(new URL(`http://${text}`).hostname, host.name);
  }));

function spell(value: bigint, family: "ipv4" | "ipv6") {
  const [count, bits, radix, mark] = family === "ipv4" ? [4, 8, 10, "."] : [8, 16, 16, ":"];
  return Array.from(
    { length: count },
    (_, at) => BigInt.asUintN(bits, value >> BigInt((count - 1 - at) * bits)).toString(radix),
  ).join(mark);
}

const CIDR = fc.oneof(
  fc.constantFrom(...ALWAYS_BLOCKED, ...INTERNAL),
  fc.tuple(fc.ipV4(), fc.nat(32)).map((parts) => parts.join("/")),
  fc.tuple(fc.ipV6(), fc.nat(128)).map((parts) => parts.join("/")),
);

Deno.test("a range holds the addresses that BlockList says it holds", () =>
  holdsFor(fc.tuple(CIDR, fc.bigInt(0n, 2n ** 128n - 1n)), 500, ([cidr, random]) => {
    const [network, prefix] = cidr.split("/");
    const family = network.includes(":") ? "ipv6" : "ipv4";
    const theirs = new BlockList();
    theirs.addSubnet(network, Number(prefix), family);
    const range = parseCidr(cidr);
    const { first, last } = range;
    const blocks = blocklist([cidr]);
    for (
      const value of [first - 1n, first, first + random % (last - first + 1n), last, last + 1n]
    ) {
      const text = spell(value, family);
      const [address, inside] = [parseAddress(text), theirs.check(text, family)];
      const mapped = family === "ipv6" && address.first >> 32n === 0xffffn;
      // Allowing is narrower than BlockList for IPv4 in IPv6, and blocking is wider.
      if (!mapped) assert.equal(contains(range, address), inside, text);
      if (inside || family === "ipv4") assert.equal(blocks(address) === cidr, inside, text);
      if (family === "ipv4") assert.equal(blocks(parseAddress(`::ffff:${text}`)) === cidr, inside);
    }
  }));

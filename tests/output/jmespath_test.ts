import assert from "node:assert/strict";
import jmespath from "jmespath";
import { compileQuery } from "../../src/output/select.ts";
import { assertUnreadable, compile, read, results } from "./support.ts";

const DATA = {
  hosts: [
    { ip: "b", up: true, n: 2, ports: [{ id: 22 }, { id: 80 }] },
    { ip: "a", up: false, n: 10, ports: [] },
    { ip: "c", n: 1, ports: [{ id: 443 }] },
  ],
  table: { "@x": { v: 1 }, y: { v: null }, z: {} },
  holes: [1, null, [2, [3]], ""],
};

Deno.test("queries agree with the reference interpreter", () => {
  const queries = String.raw`@ ; hosts[0].ip ; hosts[-1].n ; hosts[9] ; hosts[*].up ; table[0]
    hosts[].ports[].id ; hosts[*].ports[*].id ; holes[] ; holes[*] ; holes[::-1] ; holes[1:3]
    holes[:2].type(@) ; table[:1] ; table.*.v ; table."@x" ; hosts[?up].ip ; hosts[?!up].ip
    hosts[?n >= ~2~].ip ; hosts[?n < ~2~ || ip == 'a'].ip ; hosts[?ports && n <= ~2~].ip
    hosts[?ip > 'a'].n ; hosts[?ip != 'a'] | [0].n ; hosts[].{a: ip, b: [n, up]} ; no.{a: a}
    no.[a] ; table.z || 'empty' ; length(hosts) ; sort_by(hosts, &ip)[].n ; max_by(hosts, &n).ip
    min_by(hosts, &n).ip ; map(&up, hosts) ; join('-', hosts[].ip) ; sum(hosts[].n) ; keys(table)
    merge(table, ~{"y": 1}~) ; not_null(no, 'x') ; to_number('1.5') ; to_array(table.z)
    contains(hosts[].ip, 'a') ; sort_by(~[]~, &a) ; no.length(~[1]~) ; hosts[0] == hosts[0]`;
  for (const query of queries.replaceAll("~", "`").split(/\s*[;\n]\s*/)) {
    assert.deepEqual(compileQuery(query)(DATA), jmespath.search(DATA, query), query);
  }
});

Deno.test("only own properties are seen, and any name is data", () => {
  assert.deepEqual(compileQuery("[constructor, __proto__, toString]")({}), [null, null, null]);
  const odd = JSON.parse('{"__proto__":{"a":1},"hasOwnProperty":2}');
  assert.deepEqual(compileQuery("[?@].__proto__.a")([odd]), [1]);
  assert.equal(JSON.stringify(compileQuery("merge(@, @)")(odd)), JSON.stringify(odd));
  assert.equal(JSON.stringify(compileQuery("{__proto__: @}")(1)), '{"__proto__":1}');
});

Deno.test("a missing value is neither less nor more than a number", () => {
  assert.deepEqual(compileQuery("[?n < `5`]")([{}, { n: "1" }, { n: 1 }]), [{ n: 1 }]);
});

Deno.test("numbers are ordered by value, and strings can be compared", () => {
  const query = compileQuery("hosts.[sort([].n), max_by(@, &ip).n, max(`[]`)]");
  assert.deepEqual(query(DATA), [[1, 2, 10], 1, null]);
});

Deno.test("an argument or a group may start with @", () => {
  assert.deepEqual(compileQuery("[length(@[0]), (@[1]), '(@']")(["ab", 1]), [2, 1, "(@"]);
});

Deno.test("long lists can be flattened and searched", () => {
  const long = [Array.from({ length: 300_000 }, (_, index) => index)];
  assert.deepEqual(compileQuery("[length([]), max([]), min([])]")(long), [300_000, 299_999, 0]);
});

Deno.test("select sees the results, and what is not an object is wrapped", async () => {
  const section = { format: "csv", select: "parsed_output[].a" };
  assert.deepEqual(await results(section, "a\n1\n"), { parsed_output: ["1"] });
  assert.deepEqual(await results({ select: "{n: length(raw_output)}" }, "abc"), { n: 3 });
  await assertUnreadable({ format: "json", select: "abs(a)" }, '{"a":"x"}', /select failed/);
});

Deno.test("a bad select is a load error", () => {
  for (
    const select of ["", "a[", "a.", "a b", "length(a, b)", "map(a, b)", "&a", "a[::0]", "a.@b"]
  ) {
    assert.deepEqual(Object.keys(compile({ select }).faults), ["output.select"], select);
  }
  assert.match(compile({ select: "lenght(a)" }).faults["output.select"], /did you mean 'length'/);
});

Deno.test("an integer past 2^53 is ordered as a number, and one with a fraction is warned of", async () => {
  const select = "{big: [?@ > `100`], most: [1] > [0]}";
  assert.deepEqual(
    await results(
      { format: "json", select: `parsed_output | ${select}` },
      "[9007199254740993, 10000000000000000000, 5]",
    ),
    { big: ["9007199254740993", "10000000000000000000"], most: true },
  );
  assert.match((await read({ format: "json" }, "[12345678901234567890.0]")).warnings[0], /rounded/);
});

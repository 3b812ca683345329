import assert from "node:assert/strict";
import { assertUnreadable, results, rows } from "../output/support.ts";
import { interopTest } from "../support/needs.ts";

const captured = (dir: string, name: string) => Deno.readFileSync(`${dir}/output/${name}`);

interopTest("nmap's XML has one shape for one port and for two", async (dir) => {
  const section = {
    format: "xml",
    allow_bare_doctype: true,
    xml_arrays: ["host", "port"],
    select: '{hosts: nmaprun.host[].{ip: address."@addr", ports: ports.port[]."@portid"}}',
    schema: {
      properties: { hosts: { items: { properties: { ports: { items: { type: "integer" } } } } } },
    },
  };
  const cases = { "nmap-one-port.xml": [41767], "nmap-two-ports.xml": [32807, 41767] };
  for (const [name, ports] of Object.entries(cases)) {
    const parsed = await results(section, captured(dir, name));
    assert.deepEqual(parsed, { hosts: [{ ip: "127.0.0.1", ports }] });
    await assertUnreadable("xml", captured(dir, name), /allow_bare_doctype/);
  }
});

interopTest("Node's JUnit report", async (dir) => {
  const { testsuites } = await results("xml", captured(dir, "node-test-junit.xml"));
  const { "@name": name, testcase: [, { failure }, ...skipped] } = testsuites.testsuite;
  assert.equal(name, "math <&> &quot;suite&quot;");
  assert.match(failure["#text"], /^Error \[ERR_TEST_FAILURE\]: expected <a> & "b"\n.*\n}$/s);
  assert.deepEqual(skipped.map((test) => test.skipped["@type"]), ["skipped", "todo"]);
  assert.equal(testsuites.testcase["@name"], "top level é");
});

interopTest("ripgrep's JSON Lines", async (dir) => {
  const select = "parsed_output[?type == 'match'].data.lines";
  assert.deepEqual(await rows({ format: "jsonl", select }, captured(dir, "rg-match.jsonl")), [
    { text: '  // TODO: café "quoted"\n' },
    { bytes: "VE9ETyBiYWQgYnl0ZSD/IGhlcmUK" },
  ]);
  const none = await rows("jsonl", captured(dir, "rg-no-match.jsonl"));
  assert.deepEqual(none.map(({ type, data }) => [type, data.stats.matches]), [["summary", 0]]);
});

interopTest("SQLite's CSV and JSON", async (dir) => {
  const table = [
    { id: 1, name: "O'Brien, Pat", note: 'said "hi"', zip: "02134" },
    { id: 2, name: "Zoë 日本語 🙂", note: "line1\n\nline3", zip: "" },
    { id: "9007199254740993", name: " padded ", note: null, zip: "true" },
  ];
  assert.deepEqual(await rows("json", captured(dir, "sqlite3-bigint.json")), table);
  assert.deepEqual(
    await rows("csv", captured(dir, "sqlite3.csv")),
    table.map((row) => ({ ...row, id: String(row.id), note: row.note ?? "" })),
  );
  assert.equal(await rows("json", captured(dir, "sqlite3-no-rows.json")), null);
});

interopTest("iproute2's JSON", async (dir) => {
  const [{ ifname, addr_info: addresses }] = await rows("json", captured(dir, "ip-addr.json"));
  assert.equal(ifname, "lo");
  assert.deepEqual(addresses.map((a) => [a.local, a.valid_life_time]), [
    ["127.0.0.1", 4294967295],
    ["::1", 4294967295],
  ]);
});

import assert from "node:assert/strict";
import { createRedactor } from "../../src/output/redact/redactor.ts";
import { readOutput } from "../../src/pipeline/read_output.ts";
import { compile, latin1, utf8 } from "./support.ts";

function call(section, stdout, { stderr = "", ...more } = {}) {
  const { reader, faults } = compile(section);
  assert.deepEqual(faults, {});
  const output = typeof stdout === "string" ? utf8(stdout) : stdout;
  const outcome = { status: "success", output, stderr: utf8(stderr), ...more };
  return readOutput(reader, outcome, output, { redactor: createRedactor([]) });
}

const DNS = {
  format: "json",
  select: "length(answers)",
  fail_when: [
    { stdout: "(?m)^;; no servers", message: "no server answered" },
    { stderr: "denied", message: "access was denied" },
    { results: "status == 'SERVFAIL'", message: "the server failed" },
  ],
  warn_when: [{ stderr: "retry", message: "It retried." }, { results: "tc", message: "Cut." }],
};

Deno.test("fail_when makes an error of exit code 0, before the parser or select can fail", async () => {
  const cases = [
    ["x\n\x1b[31m;; no\x1b[0m servers", "", "no server answered"],
    ['{"answers":[]}', "it is denied", "access was denied"],
    ['{"status":"SERVFAIL"}', "", "the server failed"],
    [";; no servers", "denied", "no server answered"],
  ];
  for (const [stdout, stderr, message] of cases) {
    const { status, error, results } = await call(DNS, stdout, { stderr });
    assert.deepEqual([status, error, results], ["error", message, { raw_output: stdout }]);
  }
});

Deno.test("each warn_when that holds adds its message, and nothing else changes", async () => {
  const quiet = await call(DNS, '{"answers":[1],"tc":[]}');
  assert.deepEqual([quiet.status, quiet.warnings], ["success", []]);
  const { status, results, warnings } = await call(DNS, '{"answers":[1],"tc":0}', {
    stderr: "retry",
  });
  assert.deepEqual([status, results, warnings], ["success", { parsed_output: 1 }, [
    "It retried.",
    "Cut.",
  ]]);
});

Deno.test("a call that had already failed keeps its status, and gains the message", async () => {
  const failed = await call(DNS, "", { stderr: "denied", status: "error", error: "exit 9" });
  assert.deepEqual([failed.status, failed.error], ["error", "access was denied (exit 9)"]);
  const http = await call(DNS, '{"status":"SERVFAIL"}', { status: "server_error", error: "502" });
  assert.deepEqual([http.status, http.error], ["server_error", "the server failed (502)"]);
  const late = await call(DNS, "", { stderr: "denied", status: "timeout", error: "late" });
  assert.deepEqual([late.status, late.error], ["timeout", "late"]);
});

Deno.test("conditions hold for large output too, which a worker looks at", async () => {
  const padding = " ".repeat(600_000);
  assert.equal((await call(DNS, `${padding}\n;; no servers`)).error, "no server answered");
  assert.equal((await call(DNS, `{"status":"SERVFAIL"}${padding}`)).error, "the server failed");
});

Deno.test("a condition that cannot be checked fails the call", async () => {
  const section = { format: "json", warn_when: [{ results: "length(n) > `1`", message: "m" }] };
  const { status, error } = await call(section, '{"n":5}');
  assert.equal(status, "error");
  assert.match(error, /warn_when could not be checked/);
});

Deno.test("a bad condition or encoding is a load error", () => {
  const { faults } = compile({
    encoding: "klingon",
    fail_when: [{ message: "m" }, { stdout: "a", stderr: "b", message: "m" }],
    warn_when: [{ stdout: "(", message: "m" }, { results: "a[", message: "m" }],
  });
  assert.deepEqual(
    Object.keys(faults).map((key) => key.slice("output.".length)),
    ["encoding", "fail_when.0", "fail_when.1", "warn_when.0.stdout", "warn_when.1.results"],
  );
});

Deno.test("encoding overrules a server's charset, but not a backend's own output", async () => {
  const section = { format: "csv", encoding: "windows-1252" };
  const csv = await call(section, latin1("price\n\x805 \x93caf\xe9\x94\n"), { charset: "utf-8" });
  assert.deepEqual(csv.results, { parsed_output: [{ price: "€5 “café”" }] });
  assert.deepEqual((await call(section, '{"a":"é"}', { format: "json" })).results, { a: "é" });
});

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { testWith } from "../../support/needs.ts";
import { eventually } from "../../support/project.ts";
import { openShell, SECRET } from "./shell.ts";

const test = (name: string, body: () => Promise<void>) => testWith(["script"], name, body);

for (const sentinel of [true, false]) {
  test(`answers come without echo or escapes (sentinel: ${sentinel})`, async () => {
    await using shell = await openShell({ sentinel });
    const first = await shell.call("test -t 0 && test -t 1 && kept=terminal");
    assert.deepEqual(first.results, {
      output: "",
      prompt: "ready> ",
      session_state: "ready",
      interaction_count: 1,
    });
    assert.equal(await shell.output("echo $kept; echo error >&2"), "terminal\nerror\n");
    assert.equal(await shell.output(String.raw`printf '\033[31mred\033[0m\r\n'`), "red\n");
    assert.equal(
      await shell.output(String.raw`printf '\342'; sleep 0.1; printf '\202\254\n'`),
      "€\n",
    );
    assert.equal(await shell.output("echo 'ready> '; sleep 0.1; echo on"), "ready> \non\n");
    assert.equal(await shell.output("echo $PAGER $TERM"), "cat dumb\n");
    assert.equal((await shell.call("true")).session_id, first.session_id);
  });

  testWith(["script", "bash"], `readline gets the whole line (sentinel: ${sentinel})`, async () => {
    await using shell = await openShell({ sentinel, startup: "bash --norc +o history" });
    const text = `é£ߍ😀 ${"x".repeat(4000)}`;
    assert.equal(await shell.output(`echo '${text}'`), `${text}\n`);
  });
}

test("with a sentinel, a prompt inside a result neither ends it nor spills", async () => {
  await using shell = await openShell();
  const forged = "echo a; printf 'ready> '; sleep 0.2; echo b; printf 'ready> '; sleep 0.2; echo c";
  for (const mode of ["-echo", "echo"]) {
    await shell.call(`stty ${mode}`);
    assert.equal(await shell.output(forged), "a\nready> b\nready> c\n");
    assert.equal(await shell.output("echo next"), "next\n");
    assert.equal(await shell.output("printf 'no line feed'"), "no line feed");
  }
});

test("a prompt may change with every command", async () => {
  await using shell = await openShell();
  await shell.call("PS1='ready$((n += 1))> '");
  const { results } = await shell.call("echo one; echo two");
  assert.deepEqual([results.output, results.prompt], ["one\ntwo\n", "ready4> "]);
});

test("a line that a terminal would cut or change is refused", async () => {
  await using shell = await openShell();
  assert.equal(await shell.output(`echo ${"x".repeat(4090)}`), `${"x".repeat(4090)}\n`);
  for (const line of [`echo ${"é".repeat(2046)}`, "echo a\tb", "echo a\necho b", "echo \x03"]) {
    await assert.rejects(shell.call(line), { code: "invalid_arguments" });
  }
  assert.equal((await shell.call("true")).results.interaction_count, 2);
});

test("output is capped between characters, and the session stays in step", async () => {
  await using shell = await openShell({
    interaction: "output_max_bytes = 10\noutput_wait_ms = 12000",
  });
  const flood = await shell.call("yes €€€€€€€€€€€€€€€€€€€€ | head -n 50000");
  assert.deepEqual([flood.status, flood.results.output], ["success", "€€€"]);
  assert.equal(flood.output_truncated, true);
  const exact = await shell.call("echo 123456789");
  assert.deepEqual([exact.results.output, exact.output_truncated], ["123456789\n", undefined]);
});

test("max_bytes cuts the output and leaves the JSON whole", async () => {
  await using shell = await openShell({ rest: "max_bytes = 200" });
  const { status, results, output_truncated } = await shell.call("yes '\"' | head -n 500");
  assert.deepEqual([status, output_truncated], ["success", true]);
  assert.match(results.output, /^("\n){20,}"?$/);
});

test("a secret is redacted, also where the cap cuts through it", async () => {
  await using shell = await openShell({ interaction: "output_max_bytes = 30" });
  const whole = await shell.call("echo $WORD");
  assert.deepEqual([whole.results.output, whole.redacted], ["[redacted]\n", true]);
  const cut = await shell.call("echo twenty-bytes-of-pad $WORD");
  assert.equal(cut.results.output, "twenty-bytes-of-pad ");
  assert.ok(!JSON.stringify(cut).includes(SECRET.slice(0, 5)));
});

test("after a timeout the sentinel brings the session back in step", async () => {
  await using shell = await openShell({ interaction: "output_wait_ms = 400" });
  await shell.call("kept=yes");
  for (const [line, output] of [["echo partial; sleep 60", "partial\n"], ["echo 'open", "> "]]) {
    const late = await shell.call(line);
    assert.equal(late.status, "timeout");
    assert.match(late.error, /output_wait_ms.*interrupted/);
    assert.deepEqual([late.results.output, late.results.session_state], [output, "ready"]);
    assert.equal(await shell.output("echo $kept"), "yes\n");
  }
});

test("a session that cannot be brought back is ended", async () => {
  for (const sentinel of [true, false]) {
    await using shell = await openShell({ sentinel, tool: "timeout_seconds = 2" });
    const late = await shell.call("kept=yes; trap '' INT; sleep 60");
    assert.deepEqual([late.status, late.results.session_state], ["timeout", "ended"]);
    const next = await shell.call("echo $kept");
    assert.deepEqual([next.results.output, next.results.session_state], ["\n", "restarted"]);
    assert.notEqual(next.session_id, late.session_id);
  }
});

test("cancelling interrupts the command and keeps the session", async () => {
  await using shell = await openShell();
  const [stop, flag] = [new AbortController(), shell.project.path("running")];
  const running = shell.call(`kept=yes; sh -c ': > ${flag}; exec sleep 60'`, {
    signal: stop.signal,
  });
  await eventually(() => existsSync(flag));
  stop.abort();
  assert.match((await running).error, /^the call was cancelled/);
  assert.equal(await shell.output("echo $kept"), "yes\n");
});

test("a program that exits gives its last words and its code", async () => {
  await using shell = await openShell({ sentinel: false });
  const { status, exit_code, results } = await shell.call("echo bye; exit 7");
  assert.deepEqual([status, exit_code], ["error", 7]);
  assert.match(JSON.stringify(results), /bye/);
  assert.equal(results.session_state, "ended");
  assert.equal((await shell.call("exit 0")).status, "success");
});

test("a failed start says why", async () => {
  {
    await using shell = await openShell({ startup: "ls /no-such-folder" });
    assert.match((await shell.call("x")).error, /exited with code 2; it printed: .*no-such-folder/);
  }
  {
    await using shell = await openShell({ startup: "cat", session: "startup_timeout_seconds = 1" });
    const { status, error } = await shell.call("x");
    assert.equal(status, "timeout");
    assert.match(error, /startup_timeout_seconds \(1\): still waiting for ready_pattern/);
  }
  await using shell = await openShell({ startup: "no-such-program" });
  await assert.rejects(shell.call("x"), { code: "program_not_found" });
});

test("a sensitive value stays redacted in later results and their files", async () => {
  const rest = `[session.commands.keep]
description = "Keep a value"
pattern = "kept='(?P<value>[^']+)'"
args.value = { type = "literal_text", sensitive = true }`;
  await using shell = await openShell({ rest });
  await shell.toolbox.call("shell.keep", { command: `kept='open"sesame'` });
  const later = await shell.call(`echo "$kept"; echo "$kept" | sed 's/"/""/'`);
  assert.deepEqual([later.results.output, later.redacted], ["[redacted]\n[redacted]\n", true]);
  const files = [...Deno.readDirSync(shell.project.evidence)]
    .filter(({ name }) => name.startsWith(later.scan_id))
    .map(({ name }) => Deno.readTextFileSync(`${shell.project.evidence}/${name}/scan.json`));
  assert.deepEqual(files.map((text) => text.includes("sesame")), [false]);
});

test("a line too long for a terminal fails validation, in a dry run too", async () => {
  await using shell = await openShell();
  await assert.rejects(shell.call("x".repeat(4096), { dryRun: true }), /limit of 4095 bytes/);
});

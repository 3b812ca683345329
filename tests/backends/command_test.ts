import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { execute, loadManifest } from "../../mod.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  refusesToLoad,
  rejects,
  scriptTool,
} from "../support/manifests.ts";
import { eventually, libraryProject } from "../support/project.ts";

const names = (dir: string) => [...Deno.readDirSync(dir)].map(({ name }) => name).sort();

Deno.test("200 calls at once overlap, with distinct ids and nothing left behind", async () => {
  using project = libraryProject({ "arrived/.keep": "" });
  // No call can end until all have begun.
  const script = `touch ${project.path("arrived")}/$1; until [ -e ${
    project.path("go")
  } ]; do sleep 0.5; done; echo $1`;
  const manifest = scriptTool(script, {
    args: argsToml({ n: 'type = "integer"' }),
    tool: "evidence.capture = false",
  }, "{n}");
  const calls = Array.from({ length: 200 }, (_, n) => execute(manifest, { n }));
  await eventually(() => names(project.path("arrived")).length === 201);
  project.write("go", "");
  const envelopes = await Promise.all(calls);
  assert.deepEqual(
    envelopes.map(({ results }) => Number(results.raw_output)),
    calls.map((_, n) => n),
  );
  assert.equal(new Set(envelopes.map(({ scan_id }) => scan_id)).size, 200);
  assert.deepEqual(names(project.evidence), []);
});

Deno.test("a character split across writes is whole, and the hash is of the real bytes", async () => {
  using _project = libraryProject();
  const envelope = await execute(scriptTool("printf '\\342'; sleep 0.1; printf '\\202\\254\\377'"));
  assert.equal(envelope.results.raw_output, "€\ufffd");
  assert.equal(
    envelope.output_hash,
    `sha256:${createHash("sha256").update(new Uint8Array([0xe2, 0x82, 0xac, 0xff])).digest("hex")}`,
  );
});

Deno.test("a signal stops a running call, and refuses one that has not begun", async () => {
  using project = libraryProject({ "d/.keep": "" });
  const controller = new AbortController();
  const manifest = scriptTool(`echo partial; touch ${project.path("d/up")}; exec sleep 600`);
  const call = execute(manifest, {}, { signal: controller.signal });
  await eventually(() => names(project.path("d")).includes("up"));
  controller.abort();
  const { status, error, results } = await call;
  assert.deepEqual([status, error, results], ["error", "the call was cancelled", {
    raw_output: "partial\n",
  }]);
  await rejects(
    execute(manifest, {}, { signal: controller.signal }),
    "cancelled",
    /before it started/,
  );
});

Deno.test("success_exit_codes are parsed, and keep their code", async () => {
  using _project = libraryProject();
  const exiting = (code: number) =>
    execute(
      scriptTool(`echo [1]; exit ${code}`, {
        command: "success_exit_codes = [0, 1]",
        output: 'format = "json"',
      }),
    );
  const [one, two] = [await exiting(1), await exiting(2)];
  assert.deepEqual([one.status, one.exit_code, one.results], ["success", 1, {
    parsed_output: [1],
  }]);
  assert.deepEqual([two.status, two.exit_code], ["error", 2]);
});

Deno.test("stdin, env and cwd reach the program; secrets and sensitive values do not come back", async () => {
  using project = libraryProject({ "ws/a": "" }, { TOOLCLAD_SECRET_TOKEN: "t0ken-value" });
  const manifest = scriptTool('cat; echo "$MODE $TOKEN $1 ${#TOKEN}"; pwd; echo "$1" >&2', {
    args: argsToml({
      text: 'type = "literal_text", multiline = true',
      pin: 'type = "string", sensitive = true',
    }),
    command: 'stdin = "{text}"\ncwd = "ws"\nenv = { MODE = "fast", TOKEN = "{_secret:token}" }',
  }, "{pin}");
  const args = { text: "-a; $(b)\n", pin: "p1n-value" };
  const options = { roots: { ws: project.path("ws") }, ledger: true };
  const envelope = await execute(manifest, args, options);
  assert.equal(
    envelope.results.raw_output,
    `-a; $(b)\nfast [redacted] [redacted] 11\n${project.path("ws")}\n`,
  );
  assert.equal(envelope.redacted, true);
  const dryRun = await execute(manifest, args, { ...options, dryRun: true });
  await rejects(
    execute(manifest, { pin: "p1n-value;", pni: "p1n-value" }, options),
    "invalid_arguments",
    /pin/,
  );
  const ledger = names(`${project.evidence}/ledger`).map((name) =>
    Deno.readTextFileSync(`${project.evidence}/ledger/${name}`)
  );
  assert.match(ledger.join(), /intent[^]*result[^]*refusal/);
  assert.doesNotMatch(JSON.stringify([envelope, dryRun, ledger]), /t0ken|p1n/);
});

Deno.test("variables that load code, and arguments in the environment, are refused", () => {
  for (
    const name of [
      "PATH",
      "LD_PRELOAD",
      "DYLD_INSERT_LIBRARIES",
      "NODE_OPTIONS",
      "PYTHONPATH",
      "BASH_ENV",
      "GIT_SSH_COMMAND",
    ]
  ) {
    refusesToLoad(commandToml(["echo"], { command: `env.${name} = "x"` }), /can load code/);
  }
  const args = argsToml({ v: 'type = "string"' });
  refusesToLoad(
    commandToml(["echo"], { args, command: 'env.A = "{v}"' }),
    /only literals and \{_secret:name\}/,
  );
  refusesToLoad(commandToml(["echo", "{_secret:a}"]), /process list/);
});

Deno.test("{_output_file} is the output: capped, redacted, hashed and stored", async () => {
  using project = libraryProject({}, { TOOLCLAD_SECRET_S: "hunter2" });
  const manifest = scriptTool('echo noise; echo "$S 123456" > "$1"', {
    tool: 'evidence.output_dir = "{evidence_dir}/scans/{scan_id}"',
    command: 'env.S = "{_secret:s}"',
    output: "max_bytes = 10",
  }, "{_output_file}");
  const envelope = await execute(manifest);
  const stored = Deno.readFileSync(`${project.evidence}/scans/${envelope.scan_id}/scan.txt`);
  assert.deepEqual([envelope.results.raw_output, envelope.output_truncated], [
    "[redacted] 12",
    true,
  ]);
  assert.equal(new TextDecoder().decode(stored), "[redacted] 12");
  assert.equal(envelope.output_hash, `sha256:${createHash("sha256").update(stored).digest("hex")}`);
});

Deno.test("output_dir stays inside the evidence root, and may be shared", async () => {
  using project = libraryProject();
  const into = (dir: string) => commandTool(["echo"], { tool: `evidence.output_dir = "${dir}"` });
  for (
    const dir of [
      project.path("elsewhere"),
      "{evidence_dir}",
      "{evidence_dir}/ledger/x",
      "{evidence_dir}/.running",
      "{evidence_dir}/.locks/x",
      "{evidence_dir}/bundle.json",
      "{evidence_dir}-x",
    ]
  ) {
    await rejects(execute(into(dir)), "invalid_manifest", /inside the evidence root/);
  }
  assert.throws(() => into("{evidence_dir}/../x"), /inside the evidence root/);
  await Promise.all([execute(into("all")), execute(into("all"))]);
  assert.equal(names(`${project.evidence}/all`).length, 2);
  Deno.symlinkSync(project.dir, `${project.evidence}/link`);
  await rejects(execute(into("link/x")), "evidence_unavailable", /symbolic link/);
});

Deno.test("an executor is found from the project root, and gets its arguments as variables", async () => {
  using project = libraryProject({
    "toolclad.toml": "",
    "tools/e.clad.toml": `[tool]\nname = "e"\n${
      argsToml({ who: 'type = "string"', none: 'type = "string"' })
    }
      [command]\nexecutor = "scripts/e.sh"\n[output]`,
  });
  project.write(
    "scripts/e.sh",
    '#!/bin/sh\necho $# $TOOLCLAD_TOOL_NAME $TOOLCLAD_ARG_WHO ${TOOLCLAD_ARG_NONE-unset}; test -d "$TOOLCLAD_OUTPUT_DIR"',
    0o755,
  );
  const envelope = await execute(loadManifest(project.path("tools/e.clad.toml")), { who: "me" });
  assert.deepEqual([envelope.status, envelope.command, envelope.results.raw_output], [
    "success",
    "scripts/e.sh (custom executor)",
    "0 e me unset\n",
  ]);
});

Deno.test("[runtime] path adds to the fixed PATH", async () => {
  using project = libraryProject();
  project.write("bin/mine", "#!/bin/sh\necho mine", 0o755);
  project.write("toolclad.toml", `runtime.path = ["${project.path("bin")}"]`);
  assert.equal(
    (await execute(commandTool(["mine"], {}, project.dir))).results.raw_output,
    "mine\n",
  );
  project.write("toolclad.toml", 'runtime.path = ["bin"]');
  assert.throws(() => commandTool(["mine"], {}, project.dir), /not one absolute path/);
});

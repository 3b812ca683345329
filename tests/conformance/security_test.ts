// The format's "Security Features" and "Scope Enforcement". Hygiene is in types_test.ts, and the
// HTTP features are in http_test.ts.
import assert from "node:assert/strict";
import {
  execute,
  GateDecision,
  loadManifest,
  PolicyGateError,
  validateArgIn,
  validateArgInAsync,
} from "../../mod.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  refuses,
  refusesToLoad,
  rejects,
  resolverOf,
  scriptTool,
} from "../support/manifests.ts";
import { eventually, isAlive, libraryProject, withEnv } from "../support/project.ts";

const mode = (path: string) => Deno.lstatSync(path).mode! & 0o777;

Deno.test("Security Features: no shell reads the argv", async () => {
  using _project = libraryProject();
  const { results } = await execute(commandTool(["echo", "$HOME", "*", "a;b"]));
  assert.equal(results.raw_output, "$HOME * a;b\n");
});

Deno.test("Security Features: at the deadline the group gets SIGTERM, and SIGKILL after the grace", async () => {
  using _project = libraryProject({}, { TOOLCLAD_KILL_GRACE_MS: "300" });
  const script =
    "(trap '' TERM; exec sleep 600) & echo $!; trap 'echo term' TERM; while :; do sleep 0.05; done";
  const envelope = await execute(scriptTool(script, { tool: "timeout_seconds = 1" }));
  const [child, signal] = String(envelope.results.raw_output).split("\n");
  assert.deepEqual([envelope.status, envelope.exit_code, signal], ["timeout", -1, "term"]);
  await eventually(() => !isAlive(Number(child)), "the child's end");
  refusesToLoad(
    commandToml(["echo"], { tool: "timeout_seconds = 0" }),
    /timeout_seconds must be greater than zero/,
  );
});

Deno.test("Security Features: the hardened spawn", async () => {
  using project = libraryProject({}, { TOOLCLAD_SECRET_KEY: "hunter2", OTHER: "x", TZ: "UTC" });
  const variables = String((await execute(commandTool(["printenv"]))).results.raw_output).trim()
    .split("\n");
  const allowed = ["PATH", "HOME", "LANG", "LC_ALL", "TZ", "TERM", "NO_COLOR"];
  assert.deepEqual(variables.filter((line) => !allowed.includes(line.split("=")[0])), []);
  assert.ok(
    variables.includes("PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"),
  );
  assert.ok(variables.includes("TZ=UTC") && variables.includes("NO_COLOR=1"));

  const envelope = await execute(scriptTool("pwd; stat -c %a .; readlink /proc/self/fd/0; ls -A"));
  assert.equal(
    envelope.results.raw_output,
    `${project.evidence}/${envelope.scan_id}-work\n700\n/dev/null\n`,
  );

  project.write("bin/planted", "#!/bin/sh\n", 0o755);
  using _path = withEnv({ PATH: `${project.path("bin")}:${Deno.env.get("PATH")}` });
  await rejects(execute(commandTool(["planted"])), "program_not_found", /planted[^]*\/usr\/bin/);
});

Deno.test("Security Features: the policy gate", async () => {
  using _project = libraryProject();
  for (
    const [tool, why] of [
      ["human_approval = true", /policy gate denied: manifest requires human approval/],
      ['risk_tier = "high"', /policy gate denied: risk_tier 'high' requires explicit approval/],
      ['risk_tier = "critical"', /risk_tier 'critical'/],
    ] as const
  ) {
    const manifest = commandTool(["true"], { tool });
    await rejects(execute(manifest), "approval_required", why);
    assert.equal((await execute(manifest, {}, { approve: true })).status, "success");
    assert.equal(
      (await execute(manifest, {}, { gate: () => Promise.resolve(GateDecision.allow()) })).status,
      "success",
    );
    assert.equal(
      (await execute(manifest, {}, { dryRun: true })).authorization.decision,
      "needs_approval",
    );
  }
  const harmless = commandTool(["true"], { tool: 'risk_tier = "medium"' });
  assert.equal((await execute(harmless)).status, "success");
  for (const answer of [GateDecision.deny("no"), undefined, true, { allowed: "yes" }]) {
    await assert.rejects(execute(harmless, {}, { gate: () => answer }), PolicyGateError);
  }
  await rejects(
    execute(harmless, {}, { approve: true, gate: GateDecision.allow }),
    "usage",
    /not both/,
  );
});

Deno.test("Security Features: link-local and metadata addresses are always blocked", () => {
  const scope = { allowed_cidrs: ["0.0.0.0/0", "::/0"], allow_internal: ["0.0.0.0/0", "::/0"] };
  for (
    const target of [
      "169.254.169.254",
      "169.0.0.0/8",
      "fe80::1",
      "100.100.100.200",
      "168.63.129.16",
      "fd00:ec2::254",
      "METADATA.google.internal",
      "::ffff:169.254.169.254",
      "::ffff:a9fe:a9fe",
      "::169.254.169.254",
      "64:ff9b::a9fe:a9fe",
      "2002:a9fe:a9fe::1",
      "::/0",
      "169.254.169.254.example.com",
      "169-254-169-254.example.com",
    ]
  ) {
    for (const keys of [{}, { scope_check: true, block_internal: true }]) {
      refuses(
        () => validateArgIn({ type: "scope_target", ...keys }, target, { scope }),
        "out_of_scope",
        /always blocked/,
      );
    }
  }
  refuses(
    () => validateArgIn({ type: "url" }, "http://169.254.169.254/"),
    "out_of_scope",
    /always blocked/,
  );
});

Deno.test("Security Features: block_internal", async () => {
  const guarded = { type: "scope_target", block_internal: true };
  for (
    const target of [
      "127.0.0.1",
      "::1",
      "0.0.0.0",
      "10.1.2.3",
      "172.31.0.1",
      "192.168.0.1",
      "100.64.0.1",
      "192.0.2.1",
      "198.18.0.1",
      "198.51.100.1",
      "203.0.113.1",
      "240.0.0.1",
      "fc00::1",
      "2001:db8::1",
      "::ffff:10.0.0.1",
      "8.0.0.0/6",
      "localhost",
      "a.LOCAL",
      "a.internal",
      "a.home.arpa",
      "a.corp",
      "8.8.8.8.example.com",
      "10-0-0-1.example.com",
    ]
  ) {
    assert.equal(validateArgIn({ type: "scope_target" }, target), target);
    refuses(
      () => validateArgIn(guarded, target),
      "out_of_scope",
      /blocked by block_internal policy/,
    );
  }
  assert.equal(validateArgIn(guarded, "172.32.0.1"), "172.32.0.1");

  const resolver = resolverOf({
    "ok.example": ["8.8.8.8"],
    "mixed.example": ["8.8.8.8", "10.0.0.1"],
    "none.example": [],
  });
  const check = (name: string) => validateArgInAsync(guarded, name, { resolver });
  assert.equal(await check("OK.example"), "OK.example");
  await rejects(check("mixed.example"), "out_of_scope", /resolves to '10.0.0.1'.*block_internal/);
  await rejects(check("none.example"), "out_of_scope", /could not resolve host/);
  await rejects(check("unknown.example"), "out_of_scope", /could not resolve host/);
  refuses(() => validateArgIn(guarded, "ok.example"), "out_of_scope", /could not resolve host/);
});

Deno.test("Security Features: an unknown key is refused in every section", () => {
  const sections = [
    "tool.cedar",
    "tool.evidence",
    "tool.limits",
    "args.a",
    "command.conditionals.c",
    "http",
    "mcp",
    "session",
    "session.interaction",
    "session.commands.c",
    "session.commands.c.args.a",
    "browser",
    "browser.scope",
    "extra",
  ];
  for (const section of sections) {
    const key = section === "extra" ? section : `${section}.odd`;
    refusesToLoad(
      `${commandToml(["echo"])}\n[${section}]\nodd = 1`,
      new RegExp(`unknown key '${key}' in manifest`),
    );
  }
  for (const section of ["tool", "command", "output"]) {
    refusesToLoad(
      commandToml(["echo"], { [section]: "odd = 1" }),
      new RegExp(`unknown key '${section}.odd'`),
    );
  }
});

Deno.test("Security Features: evidence folders and files are private, and no link is followed", async () => {
  using project = libraryProject();
  const envelope = await execute(commandTool(["echo", "kept"]));
  const dir = `${project.evidence}/${envelope.scan_id}-probe`;
  assert.deepEqual([mode(project.evidence), mode(dir), mode(`${dir}/scan.txt`)], [
    0o700,
    0o700,
    0o600,
  ]);
  assert.equal(Deno.readTextFileSync(`${dir}/scan.txt`), "kept\n");

  const victim = project.write("victim", "untouched");
  const swapped = await execute(scriptTool(`rm "$1"; ln -s ${victim} "$1"`, {}, "{_output_file}"));
  assert.deepEqual([swapped.status, swapped.results.raw_output], ["error", ""]);
  assert.equal(Deno.readTextFileSync(victim), "untouched");

  using _default = withEnv({ TOOLCLAD_EVIDENCE_DIR: undefined, TMPDIR: project.dir });
  await execute(commandTool(["true"]));
  assert.equal(mode(project.path("toolclad-evidence")), 0o700);
});

Deno.test("Security Features: a condition is data, never code", () => {
  for (const when of ["process.exit()", "a == 1 || true", "a = 1", "a == 1 and", "(a == 1)", ""]) {
    const command = `conditionals.c = { when = ${JSON.stringify(when)}, template = "-x" }`;
    refusesToLoad(
      commandToml(["echo", "{_c}"], { args: argsToml({ a: 'type = "string"' }), command }),
      /malformed condition/,
    );
  }
});

const SCOPE = `[scope]
allowed_domains = ["Exact.example", "*.example.com"]
allowed_cidrs = ["10.0.1.0/24", "2001:db8::/48"]
blocked_domains = ["admin.example.com"]
blocked_cidrs = ["10.0.1.128/25"]`;

function scopedTool(project: ReturnType<typeof libraryProject>, type: string, check = true) {
  const args = argsToml({ t: `type = "${type}", scope_check = ${check}` });
  const manifest = loadManifest(
    project.write("a/b/t.clad.toml", commandToml(["echo", "{t}"], { args })),
  );
  return (t: string) => execute(manifest, { t }, { dryRun: true });
}

Deno.test("Scope Enforcement: domain and CIDR rules, blocked before allowed", async () => {
  using project = libraryProject({ "scope/scope.toml": SCOPE });
  const cases: Record<string, [string[], string[]]> = {
    scope_target: [
      ["exact.EXAMPLE", "app.example.com", "deep.sub.example.com", "10.0.1.5", "10.0.1.0/25"],
      [
        "example.com",
        "evil-example.com",
        "a.exact.example",
        "ADMIN.example.com",
        "10.0.1.200",
        "::ffff:10.0.1.200",
      ],
    ],
    url: [["https://app.example.com:8443/x"], [
      "https://evil.test/app.example.com",
      "https://evil.test?app.example.com",
    ]],
    ip_address: [["10.0.1.1", "2001:db8::1"], ["10.0.2.1", "2001:db8:1::1"]],
    cidr: [["10.0.1.64/26"], ["10.0.0.0/16", "10.0.1.0/24"]],
  };
  for (const [type, [inside, outside]] of Object.entries(cases)) {
    const dryRun = scopedTool(project, type);
    for (const target of inside) assert.deepEqual((await dryRun(target)).argv, ["echo", target]);
    for (const target of outside) {
      await rejects(dryRun(target), "out_of_scope", /target '.+' is not in scope/);
    }
  }
  assert.equal((await scopedTool(project, "scope_target", false)("evil.test")).status, "dry_run");
});

Deno.test("Scope Enforcement: discovery fails closed", async () => {
  using project = libraryProject({ "named.toml": '[scope]\nallowed_domains = ["named.example"]' });
  const dryRun = (target: string) => scopedTool(project, "scope_target")(target);
  const missing =
    /scope_check is enabled but no scope\/scope.toml was found \(set TOOLCLAD_SCOPE_FILE\)/;
  await rejects(dryRun("exact.example"), "out_of_scope", missing);
  project.write("scope/scope.toml", `${SCOPE}\ntargets = []`);
  await rejects(dryRun("exact.example"), "invalid_config", /unknown key 'scope.targets'/);
  project.write("scope/scope.toml", SCOPE);
  {
    using _named = withEnv({ TOOLCLAD_SCOPE_FILE: project.path("named.toml") });
    assert.equal((await dryRun("named.example")).status, "dry_run");
    await rejects(dryRun("exact.example"), "out_of_scope", /not in scope/);
  }
  using _gone = withEnv({ TOOLCLAD_SCOPE_FILE: project.path("gone.toml") });
  await rejects(dryRun("exact.example"), "invalid_config", /gone.toml: no such file/);
});

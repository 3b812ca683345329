import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { cli } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";
import { cliAs, testAsEachUser } from "../support/users.ts";

function manifest(name: string, body: string) {
  const binary = /exec = \[("[^"]*")/.exec(body)?.[1];
  const tool = `[tool]\nname = "${name}"\n${binary ? `binary = ${binary}\n` : ""}`;
  return { [`tools/${name}.clad.toml`]: `${tool}${body}\n[output]\nformat = "text"\n` };
}

const command = (...argv: string[]) => `[command]\nexec = ${JSON.stringify(argv)}`;

/** Each problem as "check: tools". */
function problems(result) {
  const found = result.json.findings.filter(({ status }) => status === "problem");
  assert.deepEqual([result.code, result.json.ok], found.length ? [1, false] : [0, true]);
  return found.map(({ check, tools }) => `${check}: ${tools.join(" ")}`.trim()).sort();
}

Deno.test("doctor passes a sound project, and runs none of its tools", async () => {
  using project = tempProject();
  for (const [name, text] of Object.entries(manifest("a", command("touch", project.path("ran"))))) {
    project.write(name, text);
  }
  const result = await cli(project, ["doctor"]);
  assert.equal(result.code, 0, result.stdout + result.stderr);
  assert.match(result.stdout, /^ok +manifests +1 in .*\n[^]*No problems\.\n$/m);
  assert.equal(existsSync(project.path("ran")), false);
});

Deno.test("doctor gives every fault with its fix, and passes once they are fixed", async () => {
  using project = tempProject({
    ...manifest("absent1", command("no-such-program")),
    ...manifest("absent2", command("no-such-program")),
    ...manifest("rooted", `${command("ls")}\ncwd = "work"`),
    ...manifest("secret", `${command("ls")}\nenv = { KEY = "{_secret:key}" }`),
    ...manifest(
      "web",
      '[http]\nmethod = "GET"\nurl = "https://example.com"\nheaders = { K = "{_secret:key}" }',
    ),
    ...manifest("proxied", '[mcp]\nserver = "files"\ntool = "read"'),
    ...manifest(
      "scoped",
      `[args.t]\ntype = "scope_target"\nscope_check = true\n${command("echo", "{t}")}`,
    ),
    "tools/broken.clad.toml": "[tool\n",
    "policies/a.cedar": "permit(",
  });
  assert.deepEqual(problems(await cli(project, ["doctor", "--json"])), [
    "manifests:",
    "mcp: proxied",
    "policies:",
    "programs: absent1 absent2",
    "roots: rooted",
    "scope: scoped",
    "secrets: secret web",
  ]);
  const { stdout } = await cli(project, ["doctor"]);
  const fixes = ["[runtime] path", "--root work=", "TOOLCLAD_SECRET_KEY", "[mcp.servers.files]"];
  for (const fix of [...fixes, "scope/scope.toml", "broken.clad.toml", "a.cedar", "7 problems"]) {
    assert.ok(stdout.includes(fix), `${fix} is not in:\n${stdout}`);
  }

  Deno.removeSync(project.path("tools/broken.clad.toml"));
  project.write("policies/a.cedar", "permit(principal, action, resource);");
  project.write("scope/scope.toml", '[scope]\nallowed_domains = ["example.com"]\n');
  project.write("bin/no-such-program", "#!/bin/sh\n", 0o755);
  project.write(
    "toolclad.toml",
    `[runtime]\npath = ["${project.path("bin")}"]\n[mcp.servers.files]\nexec = ["cat"]\n`,
  );
  const env = { TOOLCLAD_SECRET_KEY: "hunter2" };
  const mended = await cli(project, ["doctor", "--json", "--root", "work=."], { env });
  assert.deepEqual(problems(mended), []);
  assert.ok(!mended.stdout.includes("hunter2"));
});

Deno.test("doctor checks file modes and the evidence root", async () => {
  using project = tempProject({
    ...manifest("a", command("true")),
    "scope/scope.toml": "[scope]\n",
    "secrets.toml": 'key = "value"\n',
    ".evidence": "a file",
  });
  for (const name of ["scope/scope.toml", "secrets.toml", "tools/a.clad.toml"]) {
    Deno.chmodSync(project.path(name), 0o666);
  }
  const env = { TOOLCLAD_SECRETS_FILE: project.path("secrets.toml") };
  const result = await cli(project, ["doctor", "--json"], { env });
  assert.deepEqual(problems(result), ["evidence:", "scope:", "secrets:"]);
  assert.match(result.stdout, /chmod 600/);
  assert.match(result.json.findings.find(({ check }) => check === "modes").message, /a\.clad.*o-w/);
});

Deno.test("doctor still reports on the host when there is no usable project", async () => {
  for (const files of [{}, { "tools/.keep": "", "toolclad.toml": "nonsense = 1\n" }]) {
    using project = tempProject(files);
    const result = await cli(project, ["doctor", "--json"]);
    assert.deepEqual(problems(result), ["config:"]);
    assert.ok(result.json.findings.some(({ check }) => check === "sandbox"));
  }
});

testWith(["bwrap", "df"], "doctor --sandbox names the tools that inspect the host", async () => {
  using project = tempProject({
    ...manifest("a", command("true")),
    ...manifest("disk", command("df")),
  });
  assert.deepEqual(problems(await cli(project, ["doctor", "--json"])), []);
  const confined = await cli(project, ["doctor", "--json", "--sandbox"]);
  assert.deepEqual(problems(confined), ["sandbox: disk"]);
});

testAsEachUser(["prlimit"], "doctor knows who nproc binds", async (user) => {
  using project = tempProject(manifest("a", `[tool.limits]\nnproc = 50\n${command("true")}`));
  const result = await cliAs(user, project, ["doctor", "--json"]);
  assert.deepEqual(problems(result), user.isRoot ? ["limits: a"] : []);
});

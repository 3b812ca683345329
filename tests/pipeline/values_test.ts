import assert from "node:assert/strict";
import { buildCommand, execute, openToolbox } from "../../mod.ts";
import {
  argsToml,
  commandToml,
  commandTool,
  httpToml,
  httpTool,
  refuses,
  refusesToLoad,
  rejects,
  scriptTool,
} from "../support/manifests.ts";
import { libraryProject } from "../support/project.ts";

Deno.test("a secret is redacted without the whitespace around it", async () => {
  using _project = libraryProject({}, { TOOLCLAD_SECRET_TOKEN: "abcdef123\n" });
  const tool = scriptTool("echo $T.", { command: 'env = { T = "{_secret:token}" }' });
  assert.equal((await execute(tool)).results.raw_output, "[redacted] .\n");
  const trimming = scriptTool("printf %s. $T", { command: 'env = { T = "{_secret:token}" }' });
  assert.equal((await execute(trimming)).results.raw_output, "[redacted].");
});

Deno.test("a secret that a URL cannot carry refuses the call", async () => {
  using _project = libraryProject({}, { TOOLCLAD_SECRET_TOKEN: "abc#def" });
  const tool = httpTool("http://127.0.0.1/?k={_secret:token}");
  await rejects(execute(tool, {}, { dryRun: true }), "invalid_config", /percent-encode it/);
});

Deno.test("a name that cannot be a placeholder, or shares a variable, is a load error", () => {
  const args = argsToml({ "max-count": 'type = "integer"', max_count: 'type = "integer"' });
  refusesToLoad(commandToml(["echo", "-n{max-count}"], { args }), /rename the argument/);
  refusesToLoad(httpToml("http://127.0.0.1/{max-count}", { args }), /rename the argument/);
  refusesToLoad(commandToml(["echo"], { args, command: 'executor = "x"' }), /ARG_MAX_COUNT/);
});

Deno.test("a joined path may not gain the separator from a link", () => {
  using project = libraryProject();
  Deno.symlinkSync("a,/elsewhere", project.path("link"));
  const args = argsToml({ a: 'type = "path", root = "w", list = true, max_items = 2, join = ","' });
  const tool = commandTool(["echo", "{a}"], { args });
  const build = () => buildCommand(tool, { a: ["link"] }, { roots: { w: project.dir } });
  refuses(build, "invalid_arguments", /separator/);
});

Deno.test("one item of free text that looks like a list of numbers is kept exactly", () => {
  const args = argsToml({ a: 'type = "literal_text", list = true, max_items = 2' });
  const tool = commandTool(["echo", "{a}"], { args });
  assert.deepEqual(buildCommand(tool, { a: "[12]" }).argv, ["echo", "[12]"]);
  assert.deepEqual(buildCommand(tool, { a: '["1","2"]' }).argv, ["echo", "1", "2"]);
});

Deno.test("a JSON number that was cut at max_bytes is not a result", async () => {
  using _project = libraryProject();
  const tool = commandTool(["echo", "123456"], { output: 'format = "json"\nmax_bytes = 3' });
  assert.match((await execute(tool)).error!, /cut at max_bytes/);
});

Deno.test("the sandbox option also takes the spelling of toolclad.toml", async () => {
  const sandbox = "required" as never;
  const dryRun = await execute(commandTool(["echo"]), {}, { dryRun: true, sandbox });
  assert.equal(dryRun.confinement.sandbox, "bubblewrap");
});

Deno.test("allow_any_name admits real file names, inside the root and outside interpreters", () => {
  using project = libraryProject();
  const args = argsToml({ a: 'type = "path", root = "w", allow_any_name = true' });
  const build = (a: string) =>
    buildCommand(commandTool(["cat", "{a}"], { args }), { a }, { roots: { w: project.dir } });
  const name = "-app/[id]/It's (1) $x.tsx";
  assert.deepEqual(build(name).argv, ["cat", project.path(name)]);
  for (const bad of ["a\nb", "../a", "/a"]) {
    refuses(() => build(bad), "invalid_arguments", /control|'\.\.'|absolute/);
  }
  refusesToLoad(
    commandToml(["sh", "{a}"], { args, tool: "allow_interpreter = true" }),
    /argv of 'sh'/,
  );
  refusesToLoad(commandToml(["cat"], { args: args.replace('root = "w", ', "") }), /has no root/);
});

Deno.test("free text cannot be a form field or a header of curl", () => {
  const args = argsToml({ x: 'type = "literal_text"' });
  for (const tokens of [["-F", "a={x}"], ["--form", "{x}"], ["-HA: {x}"], ["--header", "A: {x}"]]) {
    refusesToLoad(commandToml(["curl", ...tokens], { args }), /form field or a header/);
  }
  assert.ok(commandTool(["curl", "-HA: b", "--form-string", "a={x}"], { args }));
});

Deno.test("the default root leaves the paths of an HTTP tool alone", async () => {
  const tool = httpTool("http://127.0.0.1/{a}", { args: argsToml({ a: 'type = "path"' }) });
  const dryRun = await execute(tool, { a: "a.txt" }, { dryRun: true, roots: { default: "." } });
  assert.equal(dryRun.http_url, "http://127.0.0.1/a.txt");
});

Deno.test("an option that would be ignored is refused", async () => {
  using project = libraryProject({ "tools/t.clad.toml": commandToml(["echo"]) });
  await rejects(
    execute(commandTool(["echo"]), {}, { dry_run: true }),
    "usage",
    /did you mean 'dryRun'/,
  );
  await rejects(openToolbox(project.dir, { approve: true }), "usage", /no option 'approve'/);
  await rejects(
    (await openToolbox(project.dir)).call("probe", {}, { sandbox: true }),
    "usage",
    /no option 'sandbox'/,
  );
});

/** Grants, policy, approval and evidence for a call on many hosts. */
import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { exists, hostsProject, printed, script, statuses, tool } from "../support/hosts.ts";
import { APPROVE, connectStdio } from "../support/mcp_client.ts";
import { startSshd, testWithSshd } from "../support/sshd.ts";

const WEB = ["web1", "web2", "web3"];

const CONFIG = `remote_only = ["change"]
${[...WEB, "db1"].map((name) => `[hosts.${name}]\nroots = { own = "$DIR/${name}" }`).join("\n")}
[hosts.spare]
[host_groups.web]
hosts = ${JSON.stringify(WEB)}
tools = ["change", "meet", "read", "switch", "risky"]
[host_groups.fleet]
hosts = ["web", "db1"]
tools = ["hello"]`;

const CHANGES = "read_only = false";
const TOOLS = {
  hello: tool(["echo", '{{"said": 1}}'], {
    output:
      'format = "json"\nschema = { type = "object", required = ["said"], properties = { said = { type = "integer" } } }',
  }),
  local: tool(["echo", "here"]),
  change: script("echo begin >>../order; touch changed; echo end >>../order; test ! -e broken", {
    tool: CHANGES,
    command: 'cwd = "own"',
  }),
  // It ends only if all three are running at once.
  meet: script("touch here; until [ $(ls ../*/here | wc -l) = 3 ]; do sleep 0.05; done", {
    command: 'cwd = "own"',
  }),
  read: tool(["cat", "{file}"], { args: { file: 'type = "path", root = "own", kind = "file"' } }),
  switch: tool(["echo", "{on}"], { args: { on: 'type = "boolean", required = true' } }),
  risky: tool(["pwd"], { tool: `${CHANGES}\nrisk_tier = "high"`, command: 'cwd = "own"' }),
};

const FILES = { "web1/only1": "one", "web2/broken": "", "web3/.keep": "", "db1/.keep": "" };

testWithSshd([], "a call on hosts is granted, ordered and recorded", async (t) => {
  await using sshd = await startSshd();
  using project = hostsProject(sshd, CONFIG, TOOLS, FILES);
  const run = (...args: string[]) => cli(project, ["run", ...args, "--json"]);

  await t.step("nothing runs without a grant, and a caller gives no address", async () => {
    const refusals: [string[], string, RegExp][] = [
      [["hello", "--on", "web,spare"], "policy_denied", /'hello' is not granted on spare;/],
      [["local", "--on", "web1"], "policy_denied", /'local' is not granted on web1;/],
      [
        ["hello", "--on", "127.0.0.1"],
        "invalid_arguments",
        /not a host or a group; choose from web, fleet, web1, web2, web3, db1$/,
      ],
      [["hello", "--on", ""], "invalid_arguments", /'' is not a host or a group/],
      [["change"], "invalid_arguments", /runs only on other hosts.*choose from web, web1/],
      [["read", "--on", "web", "--arg", "file=../x"], "invalid_arguments", /'\.\.'/],
    ];
    for (const [args, code, message] of refusals) {
      const { code: exit, json: { error } } = await run(...args);
      assert.deepEqual([exit, error.code], [1, code]);
      assert.match(error.message, message);
    }
    assert.deepEqual((await run("hello")).json.results, { said: 1 });
    assert.equal(sshd.logins(), 0);
  });

  await t.step("a change goes a host at a time, and stops at the first failure", async () => {
    const { code, json } = await run("change", "--on", "web");
    assert.deepEqual([code, json.status], [3, "error"]);
    assert.deepEqual(statuses(json), ["web1 success", "web2 error", "web3 skipped"]);
    assert.match(
      json.error,
      /^failed on 1 of 3 hosts \(web2\), and skipped 1; on web2: Process exited with code 1/,
    );
    assert.equal(Deno.readTextFileSync(project.path("order")), "begin\nend\n".repeat(2));
    assert.equal(exists(project.path("web3/changed")), false);

    const ledger = [...Deno.readDirSync(`${project.evidence}/ledger`)].filter(({ name }) =>
      name.endsWith(".jsonl")
    )
      .flatMap(({ name }) =>
        Deno.readTextFileSync(`${project.evidence}/ledger/${name}`).trim().split("\n")
      )
      .map((line) => JSON.parse(line))
      .filter(({ scan_id, parent }) => [scan_id, parent].includes(json.scan_id));
    assert.deepEqual(ledger.map(({ kind, host, hosts }) => `${kind} ${host ?? hosts}`), [
      `intent ${WEB}`,
      ...["intent web1", "result web1", "intent web2", "result web2", "refusal web3"],
      `result ${WEB}`,
    ]);
    const summary = JSON.parse(
      Deno.readTextFileSync(`${project.evidence}/${ledger.at(-1).output_path}`),
    );
    assert.deepEqual(summary.hosts.web1, {
      status: "success",
      scan_id: json.results.hosts.web1.scan_id,
      output_hash: ledger[2].output_hash,
    });
    const listed = (await cli(project, ["evidence", "list", "--host", "web2"])).stdout;
    assert.ok(
      listed.includes(json.results.hosts.web2.scan_id) &&
        !listed.includes(json.results.hosts.web1.scan_id),
    );
    assert.equal((await cli(project, ["evidence", "verify"])).code, 0);
  });

  await t.step("hosts lists the tools that the grants come to", async () => {
    const { hosts, remote_only } = (await cli(project, ["hosts", "web1", "spare", "--json"])).json;
    assert.deepEqual(hosts.map(({ groups, tools }) => [groups, tools]), [
      [["web", "fleet"], ["change", "hello", "meet", "read", "risky", "switch"]],
      [[], []],
    ]);
    assert.deepEqual(remote_only, ["change"]);
    assert.match(
      (await cli(project, ["hosts"])).stdout,
      /^db1\n {2}groups: fleet\n {2}tools: {2}hello\n {2}roots: {2}own = /m,
    );
  });

  await t.step("a dry run shows each host, and leaves no connection", async () => {
    const { code, stdout } = await cli(project, [
      "test",
      "read",
      "--on",
      "web1,web2",
      "--arg",
      "file=only1",
    ]);
    assert.equal(code, 0);
    assert.match(stdout, /On web1:.* cat \S+\/web1\/only1\n/);
    assert.match(stdout, /On web2:.* fails: .*does not exist/);
  });

  await using server = await connectStdio(project, [], { onElicit: APPROVE });
  const call = async (name: string, args = {}) => server.finish(await server.call(name, args));

  await t.step("over MCP, `on` lists the names that each tool may use", async () => {
    const schemas = Object.fromEntries(
      (await server.tools()).map((one) => [one.name, one.inputSchema]),
    );
    assert.deepEqual(schemas.hello.properties.on.items.enum, ["web", "fleet", ...WEB, "db1"]);
    assert.deepEqual(schemas.change.properties.on.items.enum, ["web", ...WEB]);
    assert.deepEqual([schemas.change.required, schemas.local.properties.on], [["on"], undefined]);
    const { data } = await call("hello", { on: ["db1", "fleet"] });
    assert.deepEqual(statuses(data), ["db1", ...WEB].map((name) => `${name} success`));
    assert.deepEqual(data.results.hosts.web3.results, { said: 1 });
    assert.match((await call("hello", { on: [] })).text, /'on' must list one or more/);
    assert.match((await call("local", { on: ["web1"] })).text, /unknown argument 'on'/);
  });

  await t.step("a manifest's own argument named `on` keeps its meaning", async () => {
    assert.equal((await call("switch", { on: true })).data.results.raw_output, "true\n");
    assert.equal(
      printed((await call("switch", { on: false, on_hosts: ["web1"] })).data),
      "false\n",
    );
    assert.equal(printed((await run("switch", "--arg", "on=true", "--on", "web1")).json), "true\n");
  });

  await t.step("reading goes on at once everywhere, whatever one host lacks", async () => {
    assert.equal((await call("meet", { on: ["web"] })).data.status, "success");
    const { data } = await call("read", { on: ["web2", "web1"], file: "only1" });
    assert.deepEqual([data.status, ...statuses(data)], ["error", "web2 error", "web1 success"]);
    assert.equal(data.results.hosts.web1.results.raw_output, "one");
  });

  await t.step("one approval shows every host", async () => {
    const { data } = await call("risky", { on: ["web"] });
    assert.deepEqual(statuses(data), WEB.map((name) => `${name} success`));
    assert.equal(server.prompts.length, 1);
    for (const name of WEB) {
      assert.match(server.prompts[0], new RegExp(`^Host: +${name} `, "m"));
      assert.ok(server.prompts[0].includes(project.path(name)));
    }
  });
});

testWithSshd([], "Cedar is asked for each host, and one denial refuses them all", async () => {
  await using sshd = await startSshd();
  using project = hostsProject(sshd, `${CONFIG}\nsudo = ["hello"]`, TOOLS, {
    ...FILES,
    "policies/hosts.cedar": `
@id("all") permit(principal, action, resource);
@id("frozen") forbid(principal, action, resource) when { context has host && context.host.name == "web3" };
@id("root") forbid(principal, action, resource)
when { context has host && context.host.sudo && !context.host.groups.contains("web") }
unless { context.has_human_approval };`,
  });
  assert.equal((await cli(project, ["policy", "check"])).code, 0);
  const denied = await cli(project, ["run", "change", "--on", "web", "--json"]);
  assert.deepEqual([denied.code, denied.json.error.code], [1, "policy_denied"]);
  assert.match(denied.json.error.message, /on web3: .*frozen/);
  assert.equal(exists(project.path("order")), false);

  const { authorization, hosts } =
    (await cli(project, ["test", "hello", "--on", "web1,db1", "--json"])).json;
  assert.deepEqual([hosts.web1.authorization.decision, hosts.db1.authorization.decision], [
    "allow",
    "needs_approval",
  ]);
  assert.equal(authorization.reason, "on db1: Cedar policy 'root' forbids it without approval");
  const unapproved = await cli(project, ["run", "hello", "--on", "web1,db1", "--json"]);
  assert.equal(unapproved.json.error.code, "approval_required");
});

/** Where a held call may go, by dry runs and an injected resolver. Nothing is connected to. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { openToolbox } from "../../mod.ts";
import { addressText } from "../../src/egress/address.ts";
import { NameServer } from "../../src/egress/name_server.ts";
import { queryFor } from "../../src/egress/dns_message.ts";
import { NOWHERE } from "../../src/egress/reach.ts";
import { parseAddress } from "../../src/core/net/range.ts";
import { describePlan } from "../../src/policy/approvals/describe.ts";
import { blockedWarnings, reportConfinement } from "../../src/process/sandbox/confinement.ts";
import {
  argsToml,
  commandToml,
  httpToml,
  refusesToLoad,
  rejects,
  resolverOf,
} from "../support/manifests.ts";
import { libraryProject, type Tree } from "../support/project.ts";

const HELD = `[runtime]\nsandbox = "required"\nnetwork = "targets"\n`;
const SCOPE = `[scope]
allowed_domains = ["*.example"]
allowed_cidrs = ["10.0.0.0/16", "2001:db8::/32"]
blocked_cidrs = ["10.0.9.0/24"]`;
const resolver = resolverOf({
  "a.example": ["10.0.0.1", "2001:db8::1"],
  "db.example": ["10.0.0.2"],
  "blocked.example": ["10.0.0.3", "10.0.9.1"],
  "inward.example": ["127.0.0.1"],
  "localhost": ["127.0.0.1", "::1"],
  "link.example": ["fe80::1"],
});

const manifest = (args: Record<string, string>, tool = "") =>
  commandToml(["echo", ...Object.keys(args).map((name) => `{${name}}`)], {
    tool,
    args: argsToml(args),
  });

async function dryRun(text: string, args = {}, files: Tree = {}, name = "probe") {
  const tree = { "toolclad.toml": HELD, "scope/scope.toml": SCOPE, ...files };
  using project = libraryProject({ ...tree, "tools/probe.clad.toml": text });
  if (!tree["scope/scope.toml"]) Deno.removeSync(project.path("scope"), { recursive: true });
  const toolbox = await openToolbox(project.dir, { resolver });
  return await toolbox.call(name, args, { dryRun: true }).finally(() => toolbox.close());
}

const allowed = async (...call: Parameters<typeof dryRun>) =>
  (await dryRun(...call)).confinement.allowed;
const HOST = 'type = "scope_target"';
const PORT = 'type = "port", default = 443';
const network = (keys: string) => `network = { ${keys} }`;

Deno.test("a URL has its port, a host any port, and a CIDR its range", async () => {
  const text = manifest({
    urls:
      'type = "url", list = true, max_items = 5, allow_query = true, schemes = ["http", "https", "postgres", "odd"]',
    host: HOST,
    address: 'type = "ip_address"',
    range: 'type = "cidr"',
  });
  const urls = ["https://A.example/x:1", "http://[2001:db8::2]:8080", "postgres://db.example/app"];
  const run = await dryRun(text, { urls, host: "a.example", address: "::1", range: "10.0.1.0/24" });
  assert.deepEqual(run.confinement.allowed.toSorted(), [
    ...["10.0.1.0/24", "::1", "[2001:db8::2]:8080/tcp", "a.example", "a.example:443/tcp"],
    "db.example:5432/tcp",
  ]);
  assert.deepEqual(await allowed(text), []);
  await rejects(
    dryRun(text, { urls: ["odd://a.example/"] }),
    "invalid_arguments",
    /must have a port/,
  );
});

Deno.test("a manifest ties a host to ports, and names fixed destinations and lookups", async () => {
  const tool = network(`lookups = ["about"], destinations = ["{host}:{port}/tcp", "{host}:53",
    "db.example:5432", "10.0.2.0/24:{port}", "[2001:db8::5]:25/udp", "{site}:443"]`);
  const site = 'type = "enum", allowed = ["10.0.0.7", "192.0.2.1"]';
  const text = manifest({ host: HOST, port: PORT, about: HOST, site }, tool);
  const args = { host: "a.example", port: 8443, about: "unresolved.example", site: "10.0.0.7" };
  const run = await dryRun(text, args);
  assert.deepEqual(run.confinement, {
    ...{ sandbox: "bubblewrap", network: "targets", read: [], write: [] },
    allowed: [
      ...["a.example:8443/tcp", "a.example:53", "db.example:5432", "10.0.2.0/24:8443"],
      ...["[2001:db8::5]:25/udp", "10.0.0.7:443"],
    ],
    names: { "a.example": ["10.0.0.1", "2001:db8::1"], "db.example": ["10.0.0.2"] },
    lookups: ["unresolved.example"],
  });
  assert.match(
    describePlan(run),
    /reaches only a.example:8443\/tcp and .* \(a.example is 10.0.0.1 and 2001:db8::1; .*may look up unresolved/,
  );
  await rejects(dryRun(text, { site: "192.0.2.1" }), "out_of_scope", /'192.0.2.1'.*allowed_cidrs/);
});

Deno.test("a fixed destination must pass the operator's scope", async () => {
  const cases = [
    ["api.test:443", /'api.test' is refused.*not in scope.*allowed_domains/],
    ["10.0.9.1", /blocked by '10.0.9.0\/24'/],
    ["blocked.example", /resolves to '10.0.9.1', which is blocked/],
    ["link.example", /blocked by 'fe80::\/10'/],
    ["inward.example:80", /internal address '127.0.0.1'[^]*allow_internal/],
    ["gone.example", /could not resolve/],
  ] as const;
  const fixed = (entry: string) => manifest({}, network(`destinations = ["${entry}"]`));
  for (const [entry, message] of cases) {
    await rejects(dryRun(fixed(entry)), "out_of_scope", message);
  }
  const granting = (more: string) => ({
    "scope/scope.toml": `[scope]\nallowed_domains = ["localhost", "*.example"]\n${more}`,
  });
  assert.deepEqual(await allowed(fixed("localhost:80"), {}, granting("")), ["localhost:80"]);
  const lifted = granting('allow_internal = ["127.0.0.1/32"]');
  assert.deepEqual(await allowed(fixed("inward.example"), {}, lifted), ["inward.example"]);
  const unscoped = dryRun(fixed("db.example"), {}, { "scope/scope.toml": "" });
  await rejects(unscoped, "out_of_scope", /no scope\/scope.toml/);
  const unheld = await dryRun(fixed("api.test"), {}, { "toolclad.toml": "" });
  assert.deepEqual(unheld.confinement, { sandbox: "none" });
});

Deno.test("a name's addresses pass the blocked rules, even without block_internal", async () => {
  const text = manifest({ host: `${HOST}, scope_check = true` });
  for (const host of ["blocked.example", "link.example", "gone.example"]) {
    await rejects(dryRun(text, { host }), "out_of_scope", /^argument 'host'/);
  }
});

Deno.test("either the manifest or the operator asks for holding", async () => {
  const sandboxed = (value: string) => manifest({ host: HOST }, `sandbox = { network = ${value} }`);
  const networkOf = async (text: string, config: string) =>
    (await dryRun(text, {}, { "toolclad.toml": config })).confinement.network;
  const rule = '[runtime]\nnetwork = "targets"';
  assert.equal(await networkOf(sandboxed('"targets"'), ""), "targets");
  assert.equal(await networkOf(sandboxed("true"), ""), true);
  assert.equal(await networkOf(sandboxed("true"), rule), "targets");
  assert.equal(await networkOf(sandboxed("false"), rule), false);
  assert.equal(await networkOf(manifest({ host: HOST }), rule), undefined);
  assert.equal(await networkOf(manifest({}), HELD), false);
  const request = httpToml("https://api.test/", { tool: network('destinations = ["api.test"]') });
  assert.deepEqual((await dryRun(request)).confinement, { sandbox: "none" });
});

Deno.test("each command of a manifest has its own reach", async () => {
  const text = `[tool]\nname = "probe"\n${network('destinations = ["{host}:22"]')}
    [args]\nhost = { ${HOST} }
    [commands.there]\ndescription = "a"\nexec = ["echo", "{host}"]
    [commands.fixed]\ndescription = "b"\nexec = ["echo"]\n${network('destinations = ["10.0.0.9"]')}
    [commands.idle]\ndescription = "c"\nexec = ["echo"]\n[output]\nformat = "text"`;
  assert.deepEqual(await allowed(text, { host: "10.0.0.1" }, {}, "probe.there"), ["10.0.0.1:22"]);
  assert.deepEqual(await allowed(text, {}, {}, "probe.fixed"), ["10.0.0.9"]);
  assert.deepEqual(await allowed(text, {}, {}, "probe.idle"), []);
});

Deno.test("the host of a sensitive argument is not shown", async () => {
  const text = manifest({ url: 'type = "url", sensitive = true' });
  const run = await dryRun(text, { url: "https://A.example/hook" });
  assert.deepEqual(run.confinement.allowed, ["[redacted]:443/tcp"]);
  assert.doesNotMatch(JSON.stringify(run), /a\.example|10\.0\.0\.1/i);
});

Deno.test("a bad [tool.network] is an error at load", () => {
  const args = { host: HOST, port: 'type = "port"', word: 'type = "string"' };
  const cases = [
    ['destinations = ["https://a.example"]', /not a host/],
    ['destinations = ["a.example:65536"]', /not a host/],
    ['destinations = ["*.example:443"]', /not a host/],
    ['destinations = ["{missing}:80"]', /no argument 'missing'/],
    ['destinations = ["{word}:80"]', /neither a network argument/],
    ['destinations = ["{host}:{word}"]', /not an argument of type port/],
    ['destinations = ["{host}:{port}"]', /required, or have a default/],
    ['destinations = ["{host}"], lookups = ["host"]', /also in lookups/],
    ['lookups = ["word"]', /not a network argument/],
  ] as const;
  for (const [keys, message] of cases) refusesToLoad(manifest(args, network(keys)), message);
  refusesToLoad(manifest({}, 'sandbox = { network = "all" }'), /true, false or "targets"/);
});

Deno.test("a long list of what was blocked is cut, and the warning says so", () => {
  const blocked = Array.from({ length: 150 }, (_, port) => `10.0.0.1:${port}/tcp`);
  const held = { way: "slirp4netns", reach: NOWHERE, blocked } as const;
  const confinement = { network: true, read: [], write: [], system: [], hide: [] };
  assert.deepEqual(reportConfinement({ confinement }, held).blocked, blocked.slice(0, 100));
  assert.match(blockedWarnings(held)[0], /and more \(confinement.blocked lists 100\)/);
  assert.deepEqual(blockedWarnings({ ...held, blocked: [] }), []);
});

Deno.test("an address is written so that it reads back the same", () => {
  fc.assert(
    fc.property(fc.oneof(fc.ipV4(), fc.ipV6()), (text) => {
      const address = parseAddress(text)?.first;
      fc.pre(address !== undefined);
      assert.equal(parseAddress(addressText(address!))!.first, address);
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("the name server survives any query, and notes only plain text", async () => {
  const server = new NameServer({ ...NOWHERE, names: { "a.example": ["10.0.0.1"] } });
  const query = queryFor("a.example", 1, 7);
  assert.deepEqual([...(await server.answer(query))!.slice(-4)], [10, 0, 0, 1]);
  const edit = fc.tuple(fc.nat(query.length - 1), fc.nat(255));
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { maxLength: 3 }), fc.nat(40), async (edits, length) => {
      const bytes = query.slice();
      for (const [at, byte] of edits) bytes[at] = byte;
      const reply = await server.answer(bytes.slice(0, length));
      if (reply) assert.deepEqual(reply.slice(0, 2), bytes.slice(0, 2));
    }),
    { seed: 1, numRuns: 2000 },
  );
  const noted = server.takeRefused();
  assert.ok(noted.length > 0 && noted.length <= 101);
  for (const name of noted) assert.match(name, /^[\w?.-]+$/);
});

import assert from "node:assert/strict";
import {
  checkScope,
  discoverScope,
  loadScopeFile,
  validateArg,
  validateArgInAsync,
} from "../../../mod.ts";
import { refuses, rejects, resolverOf } from "../../support/manifests.ts";
import { tempProject } from "../../support/project.ts";

const scope = {
  allowed_domains: ["*.lan", "*.example"],
  allowed_cidrs: ["10.0.0.0/16"],
  blocked_cidrs: ["10.0.1.9/32", "8.8.4.0/24"],
  allow_internal: ["10.0.1.0/24", "192.168.0.0/24"],
};
const resolver = resolverOf({
  "db.lan": ["10.0.1.5", "8.8.8.8"],
  "far.lan": ["10.0.1.5", "10.0.2.5"],
  "blocked.example": ["8.8.4.4"],
  "meta.example": ["169.254.169.254"],
});
const check = (value: string, keys = { scope_check: true }) =>
  validateArgInAsync({ type: "scope_target", block_internal: true, ...keys }, value, {
    scope,
    resolver,
  });

Deno.test("allow_internal lifts block_internal only for what is also in scope", async () => {
  for (const target of ["10.0.1.5", "10.0.1.128/25", "db.lan"]) {
    assert.equal(await check(target), target);
  }
  for (const target of ["10.0.2.5", "10.0.0.0/23", "far.lan"]) {
    await rejects(check(target), "out_of_scope", /block_internal/);
  }
  for (const target of ["192.168.0.1", "10.0.1.9", "blocked.example"]) {
    await rejects(check(target), "out_of_scope", /not in scope/);
  }
  await rejects(check("meta.example"), "out_of_scope", /always blocked/);
  await rejects(check("10.0.1.5", { scope_check: false }), "out_of_scope", /block_internal/);
});

Deno.test("a name that is out of scope is never looked up", async () => {
  const asked: string[] = [];
  const definition = { type: "scope_target", block_internal: true, scope_check: true };
  const options = { scope, resolver: (host: string) => (asked.push(host), ["8.8.8.8"]) };
  await rejects(
    validateArgInAsync(definition, "stolen-data.evil.test", options),
    "out_of_scope",
    /not in scope/,
  );
  assert.deepEqual(asked, []);
});

Deno.test("a look-up that hangs refuses the call", async () => {
  const options = { resolver: () => new Promise<string[]>(() => {}) };
  await rejects(
    validateArgInAsync({ type: "url", block_internal: true }, "http://a.example", options),
    "out_of_scope",
    /no answer within 2 s/,
  );
});

Deno.test("allow_query admits & in the query and an IPv6 host, and nothing more", () => {
  const definition = { type: "url", allow_query: true };
  for (const url of ["https://a.example/?a=1&b=2", "http://[2001:db8::1]:80/?a&b"]) {
    assert.equal(validateArg(definition, url), url);
  }
  for (
    const url of [
      "https://a.example/a&b",
      "https://a.example/?a=[1]",
      "https://a.example/?a=1;b",
      "https://a.example/#?&",
    ]
  ) {
    refuses(() => validateArg(definition, url), "invalid_arguments", /metacharacter/);
  }
  refuses(() => validateArg(definition, "http://[fe80::1]/"), "out_of_scope", /always blocked/);
});

Deno.test("scope files: bad rules, and who may have written them", () => {
  using project = tempProject();
  assert.equal(discoverScope(project.dir), null);
  const load = (text: string, mode = 0o644) => () => {
    Deno.chmodSync(project.write("scope/scope.toml", text), mode);
    return loadScopeFile(project.path("scope/scope.toml"));
  };
  refuses(
    load('[scope]\nallowed_cidrs = ["10.0.0.1"]'),
    "invalid_config",
    /invalid CIDR[^]*10.0.0.1\/32/,
  );
  refuses(
    load('[scope]\nallowed_domains = ["https://a.example"]'),
    "invalid_config",
    /invalid domain rule/,
  );
  refuses(load('[scope]\nblocked_domains = ["10.0.0.1"]'), "invalid_config", /go in blocked_cidrs/);
  refuses(load("[scope]", 0o666), "invalid_config", /world-writable/);
  checkScope("https://A.example/x", load('[scope]\nallowed_domains = ["a.EXAMPLE"]')());
  refuses(
    () => checkScope("b.example", discoverScope(project.path("scope"))),
    "out_of_scope",
    /not in scope/,
  );
  refuses(
    () => checkScope("10.0.0.1", { allowed_cidrs: ["::/0"] }),
    "out_of_scope",
    /not in scope/,
  );
  if (Deno.uid() !== 0) return;
  Deno.chownSync(project.path("scope/scope.toml"), 65534, null);
  refuses(() => discoverScope(project.dir), "invalid_config", /belongs to user 65534/);
});

import assert from "node:assert/strict";
import { destinationText, inventoryOf } from "../../src/hosts/inventory.ts";
import { parseConfig } from "../../src/project/config/parse.ts";
import { refuses } from "../support/manifests.ts";

const inventory = (text: string) => inventoryOf({ config: parseConfig({ text }), root: "/" });
const named = (name: string) => ({ name, tool: { name: name.split(".")[0] } });

Deno.test("mistakes in the settings for hosts are refused", () => {
  const group = (name: string, rest: string) => `[host_groups.${name}]\n${rest}\n`;
  const mistakes: [string, RegExp][] = [
    ['[hosts.a]\naddress = "-oProxyCommand=x"', /not valid as the address/],
    ['[hosts.a]\naddress = "me@web:22"', /user and port have keys of their own/],
    ['[hosts.a]\nuser = "a b"', /not valid as the user/],
    ['[hosts.a]\njump = "b;id"', /not valid as the jump/],
    ["[hosts.a]\nport = 70000", /port/],
    ['[hosts."-a"]', /not a valid host name/],
    ['[hosts.a]\njump = "b"\n[hosts.b]\njump = "c,a"', /'a' is reached through itself/],
    ['[hosts.a]\ntool = ["x"]', /did you mean 'tools'/],
    ['[hosts.a]\ntools = ["x, y"]', /cannot match a tool's name/],
    ['[hosts.a]\nroots = { logs = "var/log" }', /not an absolute path/],
    ['[hosts.a]\nroots = { logs = "~/log" }', /not expanded/],
    ['[ssh]\nconfig = "~/.ssh/config"', /not expanded/],
    [`[hosts.web1]\n${group("g", 'hosts = ["wbe1"]')}`, /did you mean 'web1'/],
    [`[hosts.a]\n${group("a", 'hosts = ["a"]')}`, /both a host and a group/],
    [group("g", 'hosts = ["h"]') + group("h", 'hosts = ["g"]'), /includes itself/],
    [
      `[hosts.a]\n${
        ["x", "y"].map((name) => group(name, `hosts = ["a"]\nroots = { r = "/${name}" }`)).join("")
      }`,
      /give 'a' different roots named 'r'/,
    ],
  ];
  for (const [text, message] of mistakes) {
    refuses(() => parseConfig({ text }), "invalid_config", message);
  }
});

Deno.test("a host has its own grants and those of every group above it", () => {
  const hosts = inventory(`
[hosts.a]
tools = ["own"]
sudo = ["ungranted"]
roots = { logs = "/mine" }
[hosts.constructor]
[host_groups.inner]
hosts = ["a"]
sudo = ["pack.re*"]
roots = { logs = "/one", etc = "/etc" }
[host_groups.outer]
hosts = ["inner", "constructor"]
tools = ["pack"]
roots = { logs = "/two" }`);
  const a = hosts.hosts.get("a")!;
  assert.deepEqual([a.groups, a.roots], [["inner", "outer"], { logs: "/mine", etc: "/etc" }]);
  const sudo = ["own", "pack.list", "pack.restart", "ungranted", "packs"].map((name) =>
    hosts.grant(a, named(name))?.sudo
  );
  assert.deepEqual(sudo, [false, false, true, undefined, undefined]);
  assert.deepEqual(hosts.namesFor(named("own")), ["inner", "a"]);
  for (const on of [["outer", "a"], "outer, a", '["a", "constructor"]']) {
    assert.deepEqual(hosts.select(on).map(({ name }) => name), ["a", "constructor"]);
  }
  for (const on of [[], null, 7, [["a"]], "[", ["toString"], ["__proto__"]]) {
    refuses(() => hosts.select(on), "invalid_arguments", /'on' must list|is not a host or a group/);
  }
});

Deno.test("a jump that names a host goes the way that host is reached", () => {
  const { hosts } = inventory(`
[hosts.gate]
address = "2001:db8::1"
user = "pat"
port = 2222
[hosts.middle]
jump = "gate"
[hosts.db]
address = "db.internal"
jump = "middle,other:23"`);
  assert.equal(
    destinationText(hosts.get("db")!),
    "db.internal through pat@[2001:db8::1]:2222,middle,other:23",
  );
});

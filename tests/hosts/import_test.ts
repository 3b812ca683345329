import assert from "node:assert/strict";
import { readHosts } from "../../src/authoring/hosts/read.ts";
import { saveHosts } from "../../src/authoring/hosts/save.ts";
import { parseConfig } from "../../src/project/config/parse.ts";
import { refuses } from "../support/manifests.ts";
import { tempProject, type Tree, withEnv } from "../support/project.ts";

/** Imports the first of these files. */
function imported(files: Tree) {
  using project = tempProject(files);
  using _home = withEnv({ HOME: project.dir });
  const file = project.path("toolclad.toml");
  const report = saveHosts(readHosts(project.path(Object.keys(files)[0])), file);
  const text = Deno.readTextFileSync(file);
  return { report, text, config: JSON.parse(JSON.stringify(parseConfig({ text }))) };
}

const INI = `
# The fleet
mail.example.com:2200
[web]
web[08:10] ansible_password=hunter2
[db]
db-[a:e:4] ansible_user="data" # a remark
[prod:children]
web
db
[prod:vars]
ansible_user = deploy
ansible_ssh_common_args='-o ProxyJump=pat@gate:22'
[web:vars]
ansible_port=2222 # a remark
[all:vars]
ansible_user=root
`;

const YAML = `
all:
  vars: { ansible_user: root }
  hosts:
    mail.example.com:2200:
  children:
    prod:
      vars:
        ansible_user: deploy
        ansible_ssh_common_args: -o ProxyCommand="ssh -q -W %h:%p pat@gate:22"
      children:
        web:
          vars: { ansible_port: 2222 }
          hosts:
            web[08:10]: { ansible_password: hunter2 }
        db:
          hosts:
            db-[a:e:4]: { ansible_user: data }
`;

Deno.test("INI and YAML inventories give the same hosts, however they were saved", () => {
  const web = { port: 2222, user: "deploy", jump: "pat@gate:22" };
  const db = { user: "data", jump: "pat@gate:22" };
  const forms = [INI, YAML].flatMap((text) => [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]);
  for (const text of forms) {
    const { config, report, text: written } = imported({ inventory: text });
    assert.deepEqual(config.hosts, {
      "mail.example.com": { port: 2200, user: "root" },
      ...{ web08: web, web09: web, web10: web, "db-a": db, "db-e": db },
    });
    assert.deepEqual(config.host_groups, {
      web: { hosts: ["web08", "web09", "web10"] },
      db: { hosts: ["db-a", "db-e"] },
      prod: { hosts: ["web", "db"] },
      all: { hosts: Object.keys(config.hosts) },
    });
    assert.deepEqual(report.notes, [
      "ansible_password was left out; toolclad logs in with keys only",
    ]);
    assert.ok(!written.includes("hunter2"));
  }
});

Deno.test("group_vars and host_vars apply, in Ansible's order", () => {
  const { config, report } = imported({
    hosts:
      "[g]\na\nb ansible_user=inline\nc ansible_user=inline\n[g:vars]\nansible_user=low\nansible_port=1",
    "group_vars/all.yml": "ansible_user: everyone",
    "group_vars/g/main.yml": "ansible_port: 2",
    "group_vars/g/vault.yml": "$ANSIBLE_VAULT;1.1;AES256\n6162",
    "host_vars/c": "ansible_user: own\nansible_host: 2001:db8::3",
  });
  assert.deepEqual(config.hosts, {
    a: { port: 2, user: "everyone" },
    b: { port: 2, user: "inline" },
    c: { address: "2001:db8::3", port: 2, user: "own" },
  });
  assert.match(report.notes[0], /vault.yml is encrypted/);
});

Deno.test("a variable that is nearly one of Ansible's is pointed out", () => {
  const { config, report } = imported({ hosts: "a ANSIBLE_PORT=2222 ansible_user=me" });
  assert.deepEqual(config.hosts.a, { user: "me" });
  assert.match(report.notes.join("\n"), /^ANSIBLE_PORT was left out; .*spelling$/);
});

Deno.test("what ansible-inventory lists can be imported", () => {
  const listing = {
    _meta: { hostvars: { a: { ansible_host: "192.0.2.1" } } },
    all: { children: ["ungrouped", "g"] },
    g: { hosts: ["a"] },
  };
  const { config } = imported({ listing: JSON.stringify(listing, null, 2) });
  assert.deepEqual([config.hosts, config.host_groups.g], [{ a: { address: "192.0.2.1" } }, {
    hosts: ["a"],
  }]);
});

Deno.test("a host that cannot be expressed is skipped with its reason, and a clash is renamed", () => {
  const { config, report } = imported({
    hosts: `[win]
w ansible_connection=winrm
[db]
db
[2001:db8::1]:22
t ansible_host="{{ lookup('env', 'X') }}"
p ansible_ssh_common_args='-o ProxyCommand="nc -X 5 %h %p"'
o ansible_host=-oProxyCommand=x`,
  });
  assert.deepEqual(config.hosts, { db: {}, "2001-db8--1": { address: "2001:db8::1", port: 22 } });
  assert.deepEqual(Object.keys(config.host_groups), ["db_group", "all"]);
  assert.deepEqual(
    report.skipped.map(({ source, reason }) => `${source}: ${reason.split(";")[0]}`),
    [
      "w: it is reached by 'winrm', not by ssh",
      "t: its ansible_host is a template or is encrypted",
      "p: its ProxyCommand is more than a jump",
      "o: '-oProxyCommand=x' is not valid as its address",
    ],
  );
});

Deno.test("what toolclad.toml already says is kept, and no host joins a group that has grants", () => {
  const before = '# mine\n[hosts.a]\nuser = "me"\n[host_groups.g]\nhosts = ["a"]\ntools = ["*"]';
  const { text, report } = imported({
    hosts: "[g]\na ansible_user=other\nb",
    "toolclad.toml": before,
  });
  assert.equal(text, `${before}\n\n[hosts.b]\n\n[host_groups.all]\nhosts = ["a", "b"]\n`);
  assert.deepEqual([report.kept, report.notes], [["a", "g"], [
    "the group 'g' was kept, and lacks b",
  ]]);
});

Deno.test("an ssh configuration gives its names, and is left to say what they mean", () => {
  const text =
    'Include conf.d/*.conf\nHost web1 "web2" *.example.com !old\n  HostName 192.0.2.1\nhost=db # one\nHost *\n';
  const included = { ".ssh/conf.d/a.conf": "Host inner\nInclude conf.d/a.conf" };
  const hosts = { inner: {}, web1: {}, web2: {}, db: {} };
  assert.deepEqual(imported({ "ssh/config": text, ...included }).config, {
    ssh: { config: "ssh/config" },
    hosts,
  });
  assert.deepEqual(imported({ ".ssh/config": text, ...included }).config, { hosts });
});

Deno.test("a faulty inventory is refused with its place", () => {
  const faults: [string, RegExp][] = [
    ["[g]\nweb[3:1]", /inventory:2: '\[3:1\]' is not a range/],
    ["[g]\nweb[01:100]", /is not a range/],
    ["[g]\nh[1:999][1:999]", /more than 5000 hosts/],
    ["[g]\nh[1:99999999999999999999999]", /more than 5000 hosts/],
    ["[g]\na hunter2", /inventory:2: expected a variable, written as NAME=VALUE$/],
    ["[g]\na x='1", /a quote is not closed/],
    ["[my group]\na", /no space in its name/],
    ["[g:var]\na=1", /'var' is not a kind of section/],
    ["[g:children]\nh", /names 'h', which has no section/],
    ["[g:children]\nh\n[h:children]\ng", /among its own children/],
    ["web:\n  host:\n    a:", /'host' in the group 'web' is not expected/],
    ["web:\n  hosts: [", /not valid YAML/],
    ["web:\n  vars:\n    ansible_port:\u00a022", /the variables of 'web' are not a mapping/],
    ["plugin: aws_ec2", /ansible-inventory --list/],
    ["#!/bin/sh\necho", /ansible-inventory --list/],
  ];
  for (const [inventory, message] of faults) {
    refuses(() => imported({ inventory }), "invalid_config", message);
  }
});

import assert from "node:assert/strict";
import { buildCommand } from "../../../mod.ts";
import { argsToml, commandToml, commandTool, refusesToLoad } from "../../support/manifests.ts";

const args = argsToml({ day: 'type = "string"', host: 'type = "ip_address"' });
const command = (when: string) =>
  `[command.conditionals.x]\nwhen = '''${when} '''\ntemplate = "yes"`;
const holds = (when: string, values: Record<string, string>) =>
  buildCommand(commandTool(["echo", "{_x}"], { args, command: command(when) }), values)
    .argv.includes("yes");

Deno.test("a condition can match the whole of a value against a pattern", () => {
  assert.equal(holds(String.raw`day =~ '\d+|today'`, { day: "12" }), true);
  assert.equal(holds(String.raw`day =~ '\d+|today'`, { day: "12x" }), false);
  assert.equal(holds(String.raw`day !~ '\d+'`, {}), true);
  refusesToLoad(
    commandToml(["echo", "{_x}"], { args, command: command("day =~ '('") }),
    /malformed/,
  );
});

Deno.test("a condition can name the address that was checked", () => {
  assert.equal(holds("_host_ip =~ '.*:.*'", { host: "2001:db8::1" }), true);
  assert.equal(holds("_host_ip =~ '.*:.*'", { host: "192.0.2.1" }), false);
  assert.equal(holds("_host_ip == ''", {}), true);
});

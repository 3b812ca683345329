/** The catalogue's own cases, with each call made both here and on a host. */
import assert from "node:assert/strict";
import { manifestText, NAMES, withVariant } from "../catalogue/bench.ts";
import { EVERYDAY, GROUPS, runGroup, testOf } from "../catalogue/groups.ts";
import { startSshd } from "../support/sshd.ts";

/** Only a command can run on a host. */
const COMMANDS = NAMES.filter((name) => /^\[command\]/m.test(manifestText(name)));

/** For tools whose numbers move between two calls: what must be the same all the same. */
const STEADY = {
  disk_free: ({ filesystems }) => filesystems.map(({ mount }) => mount).includes("/"),
  process_list: ({ processes }) => Object.keys(processes[0]),
  socket_list: (results, { port }) => port ? results : Object.keys(results),
  tls_certificate: ({ raw_output }) => raw_output.replace(/has read \d+/, ""),
};

/** A listing of every port gains this warning when another test opens a socket while `ss` runs. */
const OWNERLESS_SOCKET = /listening socket is shown without its process/;

/** Its case counts the requests that arrive, and states the results itself. */
const CALLED_ONCE = "curl_fetch";

async function bothWays(toolbox, name: string, args: object) {
  if (!COMMANDS.includes(name)) return await toolbox.call(name, args);
  if (name === CALLED_ONCE) {
    return (await toolbox.call(name, args, { on: ["web1"] })).results.hosts.web1;
  }
  const attempt = (options = {}) => toolbox.call(name, args, options).catch((refusal) => refusal);
  const [here, whole] = [await attempt(), await attempt({ on: ["web1"] })];
  if (here instanceof Error) {
    const refusal = whole instanceof Error ? whole.message : whole.results.hosts.web1.error;
    assert.ok(refusal?.endsWith(here.message), `here: ${here.message}\nthere: ${refusal}`);
    throw here;
  }
  if (whole instanceof Error) throw whole;
  const there = whole.results.hosts.web1;
  const facts = ({ status, exit_code, warnings = [], results }) => ({
    ...{ status, exit_code },
    warnings: warnings.filter((warning) => "port" in args || !OWNERLESS_SOCKET.test(warning)),
    results: name in STEADY ? STEADY[name](results, args) : results,
  });
  assert.deepEqual(facts(there), facts(here));
  // The case's own assertions then hold for the host's answer.
  return { ...here, ...there };
}

Deno.test("every command of the catalogue has a case to run on a host", () => {
  const covered = Object.values(EVERYDAY).flatMap(({ cases }) => Object.keys(cases));
  assert.deepEqual(COMMANDS.filter((name) => !covered.includes(name)), []);
});

for (const [name, group] of Object.entries({ ...EVERYDAY, oddFiles: GROUPS.oddFiles })) {
  const cases = Object.entries(group.cases).filter(([tool]) => COMMANDS.includes(tool));
  if (cases.length === 0) continue;
  const programs = [...group.programs, "sshd"];
  testOf(
    { ...group, programs },
    `the catalogue gives the same results on a host: ${name}`,
    async (t) => {
      await using sshd = await startSshd();
      const config = (dir: string) =>
        `${sshd.toml}[hosts.web1]\ntools = ["*"]
roots = { workspace = "${dir}/workspace", data = "${dir}/data" }`;
      using _variant = withVariant({ config, call: bothWays });
      const open = (_, ...rest) => group.open(Object.keys(group.cases), ...rest);
      await runGroup(
        { ...group, open, cases: Object.fromEntries(cases) },
        false,
        (tool, body) => t.step(tool, body),
      );
    },
  );
}

/** `network = "targets"`, between test hosts that have no route out. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { descendantsOf } from "../../src/process/proc.ts";
import {
  LACKING,
  NEIGHBOUR,
  PROBE,
  sortedLines,
  startNear,
  TARGET,
  TARGET6,
  testInLab,
} from "../egress/lab.ts";
import { call, labProject, scriptManifest, toolclad } from "../egress/project.ts";
import { outputOf, TOOLCLAD } from "../support/cli.ts";
import { startPostgres } from "../support/postgres.ts";
import { eventually, isAlive } from "../support/project.ts";
import { USERS } from "../support/users.ts";

const PROGRAMS = ["curl", "psql", "nmap", "dig"];
const PLACES = ["target", "neighbour", "other-port", "loopback"];
const user = USERS.at(-1)!;

/** Each program tries each place, and says so if a server answered. */
const TRY_ALL = `try() {
  curl -sf -o /dev/null http://$2:$3/ && echo curl $1
  psql -XAtw -h $2 -p $4 -U admin -d postgres -c "SELECT 'psql $1'"
  nmap -n -Pn -sT -p $3 $2 | grep -q 'tcp open' && echo nmap $1
  dig +short +tries=1 @$2 -p $5 a.example | grep -qx ${TARGET} && echo dig $1
  for protocol in tcp udp; do
    [ "$(perl -e "$PROBE" $protocol,$2,$3)" ] && echo $protocol-socket $1
  done
}
try target $1 80 5432 53 & try neighbour ${NEIGHBOUR} 80 5432 53 &
try other-port $1 81 5433 5353 & try loopback 127.0.0.1 80 5432 53 & wait`;

function tryAll(network: string) {
  const tool = `sandbox = { network = ${network} }
    network = { destinations = ["{target}:80", "{target}:5432", "{target}:53"] }`;
  const script = `PROBE='${PROBE}'\n${TRY_ALL}`;
  return labProject({
    "toolclad.toml": "",
    "tools/all.clad.toml": scriptManifest("all", script, tool),
  });
}

const reached = (programs: string[], places: string[]) =>
  programs.flatMap((program) => places.map((place) => `${program} ${place}`)).sort();

testInLab([...PROGRAMS, "pg_ctlcluster"], "a held tool", async (lab, t) => {
  await using postgres = await startPostgres();
  const folder = await postgres.admin("SHOW unix_socket_directories");
  lab.servePostgres(`${folder}/.s.PGSQL.${postgres.port}`);
  const all = [...PROGRAMS, "tcp-socket", "udp-socket"];

  for (const user of USERS) {
    await t.step(`would reach everything with network = true, as ${user.name}`, async () => {
      using project = tryAll("true");
      const { results, confinement } = await call(lab, project, { user }, "all", {
        target: TARGET,
      });
      assert.deepEqual(sortedLines(results.raw_output), reached(all, PLACES));
      assert.deepEqual(confinement, { sandbox: "bubblewrap", network: true, read: [], write: [] });
    });

    await t.step(`reaches its target and nothing else, as ${user.name}`, async () => {
      using project = tryAll('"targets"');
      const envelope = await call(lab, project, { user }, "all", { target: "a.example" });
      assert.deepEqual(sortedLines(envelope.results.raw_output), reached(all, ["target"]));
      const stopped = (host: string, [web, database, dns]: number[]) =>
        [`${dns}/udp`, `${web}/tcp`, `${web}/udp`, `${database}/tcp`].map((to) => `${host}:${to}`);
      const { blocked, ...allowed } = envelope.confinement;
      assert.deepEqual(
        blocked.toSorted(),
        [
          ...stopped(TARGET, [81, 5433, 5353]),
          ...stopped(NEIGHBOUR, [80, 5432, 53]),
          ...stopped("127.0.0.1", [80, 5432, 53]),
        ].sort(),
      );
      const planned = {
        ...{ sandbox: "bubblewrap", network: "targets", read: [], write: [] },
        allowed: ["a.example:80", "a.example:5432", "a.example:53"],
        names: { "a.example": [TARGET] },
      };
      assert.deepEqual(allowed, { ...planned, held_by: "slirp4netns" });
      assert.match(envelope.warnings[0], /stopped the tool from reaching 10.9.0.1:81.* and 9 more/);
      const ledger = Deno.readTextFileSync(`${project.evidence}/ledger/000000000001.jsonl`);
      const [intent, result] = ledger.trim().split("\n").slice(-2);
      assert.ok(intent.includes('"a.example:5432"'), intent);
      assert.ok(result.includes(`"${NEIGHBOUR}:5432/tcp"`), result);
    });

    await t.step(`needs only bubblewrap for known TCP ports, as ${user.name}`, async () => {
      using project = tryAll('"targets"');
      // Node cannot give the relay an address without ip.
      const isNode = TOOLCLAD[0].endsWith("node");
      const lacking = LACKING["the relay alone"].filter((name) => !isNode || name !== "ip");
      const envelope = await call(lab, project, { user, lacking }, "all", { target: "a.example" });
      const byTcp = ["curl", "psql", "nmap", "tcp-socket"];
      assert.deepEqual(sortedLines(envelope.results.raw_output), reached(byTcp, ["target"]));
      const { held_by, allowed, unreachable } = envelope.confinement;
      assert.deepEqual([held_by, allowed[0], unreachable], [
        "relay",
        "a.example:80/tcp",
        undefined,
      ]);
    });
  }

  for (const lacking of [[], LACKING.relay]) {
    await t.step(`follows no rebinding, and leaks no name (lacking ${lacking})`, async () => {
      const script = `curl -sS "$1"; curl -s http://secret.leak.example/; curl -sS "$1"`;
      using project = labProject({
        "tools/get.clad.toml": scriptManifest("get", script, "", "url"),
      });
      const name = `changing-${lacking.length}.example`;
      const setting = { user, lacking };
      const { results, confinement } = await call(lab, project, setting, "get", {
        target: `http://${name}:81/`,
      });
      assert.equal(results.raw_output, `${TARGET} 81${TARGET} 81`);
      assert.deepEqual(confinement.allowed, [`${name}:81/tcp`]);
      assert.deepEqual(confinement.blocked, ["secret.leak.example"]);
      assert.ok(!lab.asked().includes("secret.leak.example"));
    });
  }

  for (const [way, lacking] of [["slirp4netns", []], ["relay", LACKING.relay]] as const) {
    await t.step(`sends 20 MB, stops sending and hears the answer, by ${way}`, async () => {
      const script = `perl -MIO::Socket::IP -e '$s = IO::Socket::IP->new("$ARGV[0]:82");
        print $s "x" x 20e6; $s->shutdown(1); print <$s>' "$1"`;
      const tool = 'network = { destinations = ["{target}:82"] }';
      using project = labProject({ "tools/send.clad.toml": scriptManifest("send", script, tool) });
      const setting = { user, lacking: [...lacking] };
      const { results } = await call(lab, project, setting, "send", { target: "127.0.0.2" });
      assert.equal(results.raw_output, "20000000");
    });

    for (const ending of ["its end", "SIGKILL"]) {
      await t.step(`leaves no helper or namespace after ${ending}, by ${way}`, async () => {
        const script = "touch started; until [ -e go ]; do sleep 0.05; done";
        const tool = 'network = { destinations = ["{target}:80"] }';
        using project = labProject({
          "tools/wait.clad.toml": scriptManifest("wait", script, tool),
        });
        const argv = [...TOOLCLAD, "run", "wait", "--arg", `target=${TARGET6}`];
        const child = startNear(lab, project, argv, { user, lacking: [...lacking] });
        await child.stdin.close();
        const folders = () =>
          existsSync(project.evidence)
            ? [...Deno.readDirSync(project.evidence)].map(({ name }) =>
              project.path(".evidence", name)
            )
            : [];
        const scratch = await eventually(() =>
          folders().find((dir) => existsSync(`${dir}/started`))
        );
        const started = descendantsOf(child.pid).filter(isAlive);
        const commands = started.map((pid) => readOr(`/proc/${pid}/cmdline`)).join();
        assert.match(commands, way === "relay" ? /relay|Relay/ : /slirp4netns/);
        const namespaces = new Set(started.map(networkOf));
        namespaces.delete(networkOf(child.pid));
        namespaces.delete("");
        // A namespace lives only as long as these processes, since nothing mounts it.
        assert.equal(namespaces.size, 1);
        if (ending === "SIGKILL") child.kill("SIGKILL");
        else Deno.writeTextFileSync(`${scratch}/go`, "");
        await outputOf(child);
        const left = () => [
          ...started.filter(isAlive),
          ...folders().filter((dir) => dir.endsWith("-relay")),
        ];
        if (ending === "SIGKILL") await eventually(() => left().length === 0, "the helpers to end");
        assert.deepEqual(left(), []);
      });
    }
  }

  await t.step("is told of ports that only the relay had open", async () => {
    const script = 'nmap -n -Pn -sT -p 80,90 "$1" 10.9.0.77; curl -s http://"$1":80/';
    const tool = 'network = { destinations = ["{target}:80", "{target}:90", "10.9.0.77:80"] }';
    using project = labProject({ "tools/scan.clad.toml": scriptManifest("scan", script, tool) });
    const setting = { user, lacking: LACKING.relay };
    const { confinement, warnings, status, results } = await call(lab, project, setting, "scan", {
      target: TARGET,
    });
    assert.equal(status, "success");
    assert.deepEqual(
      confinement.unreachable?.toSorted(),
      [`${TARGET}:90/tcp`, "10.9.0.77:80/tcp"],
      JSON.stringify(results),
    );
    assert.match(warnings[0], /Nothing accepted a connection at .*10\.9\.0\.1:90/);
  });

  await t.step("is stopped at once over IPv6 too", async () => {
    const script = 'curl -v "http://[$1]:81/" 2>&1';
    const tool = 'network = { destinations = ["{target}:80"] }';
    using project = labProject({ "tools/six.clad.toml": scriptManifest("six", script, tool) });
    const envelope = await call(lab, project, { user }, "six", { target: TARGET6 });
    assert.match(JSON.stringify(envelope), /Connection refused/);
    assert.deepEqual(envelope.confinement.blocked, [`[${TARGET6}]:81/tcp`]);
  });

  await t.step("is only warned of if it is an optional argument that cannot be held", async () => {
    const text = scriptManifest("some", "true").replace("required = true, ", "");
    using project = labProject({ "tools/some.clad.toml": text });
    const { code, stdout } = await toolclad(
      lab,
      project,
      { user, lacking: LACKING.relay },
      "doctor",
    );
    assert.match(stdout, /warning +network +a call that gives 'target' is refused/);
    assert.equal(code, 0);
  });

  await t.step("is refused where it cannot be held, and doctor says why", async () => {
    using project = labProject({ "tools/any.clad.toml": scriptManifest("any", "echo ran") });
    const setting = { user, lacking: ["slirp4netns"] };
    const { error } = await call(lab, project, setting, "any", { target: TARGET });
    assert.equal(error.code, "guard_unavailable");
    assert.match(error.message, /10\.9\.0\.1, the relay needs a port.*install slirp4netns/);
    const poor = await toolclad(lab, project, setting, "doctor");
    assert.match(poor.stdout, /problem .*\{target\}, the relay needs a port.*\n +tools: any/);
    assert.match(poor.stdout, /ok .*through the relay.*install slirp4netns/);
    const rich = await toolclad(lab, project, { user }, "doctor");
    assert.match(rich.stdout, /ok .*slirp4netns and nftables can hold/);
    assert.deepEqual([poor.code, rich.code], [1, 0]);
  });
});

function readOr(path: string, read: (path: string) => string = Deno.readTextFileSync) {
  try {
    return read(path);
  } catch {
    return "";
  }
}

function networkOf(pid: number | string) {
  return readOr(`/proc/${pid}/ns/net`, Deno.readLinkSync);
}

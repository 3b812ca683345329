/** Each way of holding a network, at the level of one process. */
import assert from "node:assert/strict";
import { confined, DENO_RUN, launchOf, optionsOf, sh } from "../process/support.ts";
import { REPO, tempProject } from "../support/project.ts";
import { USERS } from "../support/users.ts";
import {
  EVERYWHERE,
  type Lab,
  LACKING,
  NEIGHBOUR,
  PROBE,
  runNear,
  type Setting,
  sortedLines,
  TARGET,
  TARGET6,
  testInLab,
} from "./lab.ts";

async function held(lab: Lab, setting: Setting, argv: string[], reach) {
  using project = tempProject();
  const whole = reach && { destinations: [], names: {}, lookups: [], ...reach };
  const launch = launchOf(project, argv, confined({ network: true, reach: whole }));
  const call = project.write(".call.json", JSON.stringify([launch, optionsOf(project)]));
  const driver = [...DENO_RUN, `${REPO}/tests/process/driver.ts`, call];
  const { json } = await runNear(lab, project, driver, setting);
  assert.deepEqual([...Deno.readDirSync(project.evidence)].map(({ name }) => name), ["call-work"]);
  return json;
}

const probe = ["perl", "-e", PROBE, ...EVERYWHERE];
const asBlocked = (place: string) => {
  const [protocol, host, port] = place.split(",");
  return `${host.includes(":") ? `[${host}]` : host}:${port}/${protocol}`;
};
const user = USERS.at(-1)!;

testInLab(["curl", "dig", "getent"], "a held network", async (lab, t) => {
  await t.step("is not one with network = true, which reaches all", async () => {
    assert.deepEqual(sortedLines((await held(lab, { user }, probe, undefined)).out), EVERYWHERE);
  });

  for (const [way, lacking] of Object.entries(LACKING)) {
    const isRelay = way.includes("relay");
    for (const user of USERS) {
      await t.step(`reaches its ports and no more, by ${way}, as ${user.name}`, async () => {
        const hosts = [
          TARGET,
          TARGET6,
          "127.0.0.1",
          "::1",
          "127.0.0.2",
        ];
        const destinations = hosts.map((host) => ({ host, port: 80 }));
        const result = await held(lab, { user, lacking }, probe, { destinations });
        const reached = hosts.flatMap((host) =>
          (isRelay ? ["tcp"] : ["tcp", "udp"]).map((protocol) => `${protocol},${host},80`)
        );
        assert.deepEqual(sortedLines(result.out ?? result.message), reached.sort(), result.err);
        assert.equal(result.held.way, isRelay ? "relay" : way);
        const stopped = EVERYWHERE.filter((place) => !reached.includes(place)).map(asBlocked);
        assert.deepEqual(result.held.blocked.sort(), lacking.includes("nft") ? [] : stopped.sort());
      });
    }

    await t.step(`resolves its own names and no other, by ${way}`, async () => {
      const script = `id -u; curl -sS http://App.example/; echo
        getent ahostsv4 localhost | head -1; getent hosts leak-by-${way.length}.example || echo none
        dig +short app.example; dig +short +tcp app.example AAAA; dig +short asked.example
        curl -s http://asked.example:81/ || echo refused
        head -c 3000000 /dev/zero | perl -MIO::Socket::IP -e '$s = IO::Socket::IP->new("${TARGET}:82");
          print $s <STDIN>; $s->shutdown(1); print <$s>'`;
      const result = await held(lab, { user, lacking }, sh(script), {
        destinations: [{ host: "app.example", port: 80 }, { host: TARGET, port: 82 }],
        names: { "app.example": [NEIGHBOUR] },
        lookups: ["asked.example"],
      });
      assert.deepEqual(result.out.split(/\s+/), [
        ...[`${user.uid}`, NEIGHBOUR, "80", "127.0.0.1", "STREAM", "localhost", "none"],
        ...[NEIGHBOUR, TARGET, "refused", "3000000"],
      ], result.err);
      const byAddress = lacking.includes("nft") ? [] : [`${TARGET}:81/tcp`];
      assert.deepEqual(result.held.blocked, [`leak-by-${way.length}.example`, ...byAddress]);
      assert.deepEqual([...new Set(lab.asked())], ["asked.example", ""]);
    });
  }

  await t.step("takes any port of a host, a range, and one protocol", async () => {
    const destinations = [
      { host: "127.0.0.1" },
      { host: "10.9.0.0/30", port: 81, protocol: "udp" },
      { host: "fd09::/126", port: 80, protocol: "tcp" },
      { host: TARGET6, port: 80, protocol: "tcp" },
    ];
    const { out } = await held(lab, { user }, probe, { destinations });
    const wanted = /,127.0.0.1,|udp,10.*,81|tcp,fd09.*,80/;
    assert.deepEqual(sortedLines(out), EVERYWHERE.filter((place) => wanted.test(place)));
  });

  await t.step("leaves the tool its own loopback, and no say over the rules", async () => {
    const script = `perl -MIO::Socket::IP -e '$l = IO::Socket::IP->new(LocalHost => "127.0.0.1",
        LocalPort => 8000, Listen => 1); print "own " if IO::Socket::IP->new("127.0.0.1:8000")'
      nft flush ruleset || ip route del default || unshare -Un true ||
        test -w /proc/sys/net/ipv4/ip_forward || printf 'unchanged '
      curl -s http://${NEIGHBOUR}/ || echo held`;
    for (const user of USERS) {
      const result = await held(lab, { user }, sh(script), { destinations: [{ host: TARGET }] });
      assert.equal(result.out, "own unchanged held\n");
      assert.deepEqual(result.held.blocked, [`${NEIGHBOUR}:80/tcp`]);
    }
  });

  await t.step("through the relay tries a name's other addresses", async () => {
    const { out } = await held(lab, { user, lacking: LACKING.relay }, ["curl", "http://db/"], {
      destinations: [{ host: "db", port: 80 }],
      names: { db: ["127.0.0.3", TARGET] },
    });
    assert.equal(out, `${TARGET} 80`);
  });

  await t.step("is refused, with the cure, where it cannot be held", async () => {
    const cases = [
      [LACKING.relay, { host: TARGET }, /needs a port.*provide \/dev\/net\/tun/],
      [
        LACKING["the relay alone"],
        { host: TARGET, port: 53, protocol: "udp" },
        /no UDP.*install slirp4netns and nftables/,
      ],
      [LACKING.relay, { host: "10.9.0.0/30", port: 80 }, /single addresses/],
      [[], { host: "fd00::2" }, /own link uses fd00::\/64/],
      [[], { host: "0.0.0.0" }, /unspecified/],
    ] as const;
    for (const [lacking, destination, message] of cases) {
      const setting = { user, lacking: [...lacking] };
      const result = await held(lab, setting, ["true"], { destinations: [destination] });
      assert.equal(result.code, "guard_unavailable");
      assert.match(result.message, message);
    }
  });
});

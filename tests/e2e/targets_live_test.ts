/** Sessions, MCP servers, the browser and the catalogue's tools, held to their targets. */
import assert from "node:assert/strict";
import { descendantsOf } from "../../src/process/proc.ts";
import { manifest as browserManifest } from "../backends/browser/site.ts";
import {
  type Lab,
  LACKING,
  NEIGHBOUR,
  type Setting,
  startNear,
  TARGET,
  TARGET6,
  testInLab,
} from "../egress/lab.ts";
import { call, labProject, SCOPE, TARGET_KEYS, toolclad } from "../egress/project.ts";
import { TOOLCLAD } from "../support/cli.ts";
import { type TempProject, tempProject } from "../support/project.ts";
import { USERS } from "../support/users.ts";

const user = USERS.at(-1)!;

/** Starts `toolclad session`. `send` types a command, and gives its envelope. */
function openSession(lab: Lab, project: TempProject, setting: Setting, tool: string) {
  const child = startNear(lab, project, [...TOOLCLAD, "session", tool], setting);
  const input = child.stdin.getWriter();
  const output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const complaints = new Response(child.stderr).text();
  return {
    pid: child.pid,
    async send(command: string, args: object) {
      await input.write(new TextEncoder().encode(`${command} ${JSON.stringify(args)}\n`));
      let line = "";
      while (!line.endsWith("\n")) {
        line += (await output.read()).value ?? assert.fail(await complaints);
      }
      return JSON.parse(line);
    },
    async [Symbol.asyncDispose]() {
      await input.close();
      while (!(await output.read()).done);
      await Promise.all([child.status, complaints]);
    },
  };
}

const SESSION = `[tool]
name = "shell"
binary = "sh"
mode = "session"
allow_interpreter = true
[session]
startup_command = "sh"
ready_pattern = 'ready> '
env = { PS1 = "ready> " }
[session.commands.fetch]
description = "Fetch a URL, which is validated"
pattern = 'curl -s (?P<url>[\\w:/.]+) ; echo'
args.url = { type = "url", ${TARGET_KEYS} }
[session.commands.run]
description = "Run any line"
pattern = ".+"
[output]
format = "json"
`;

/** Its one tool fetches the URL that it is given, and then the neighbour's page. */
const MCP_SERVER = String.raw`#!/usr/bin/perl
$| = 1;
while (<STDIN>) {
  my ($id) = /"id":(\d+)/ or next;
  my $result = '{}';
  if (/"initialize"/) {
    my ($version) = /"protocolVersion":("[^"]+")/;
    $result = qq({"protocolVersion":$version,"capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}});
  } elsif (/"url":"([^"]+)"/) {
    my $text = qx(curl -s $1; curl -s http://${NEIGHBOUR}/);
    $result = qq({"content":[{"type":"text","text":"$text"}]});
  }
  print qq({"jsonrpc":"2.0","id":$id,"result":$result}\n);
}`;

const MCP_TOOL = `[tool]
name = "fetch"
[args]
url = { type = "url", ${TARGET_KEYS} }
[mcp]
server = "fetcher"
tool = "fetch"
[output]
format = "text"
`;

testInLab(
  ["curl", "script", "chromium", "dig", "nmap", "whois", "openssl"],
  "held",
  async (lab, t) => {
    for (const lacking of [[], LACKING.relay]) {
      await t.step(`a session gains each validated target (lacking ${lacking})`, async () => {
        using project = labProject({ "tools/shell.clad.toml": SESSION });
        await using session = openSession(lab, project, { user, lacking }, "shell");
        const send = async (name: string, url: string) => {
          const envelope = await session.send(name, { command: `curl -s ${url} ; echo` });
          const { results, confinement } = envelope;
          assert.equal(results?.session_state, "ready", JSON.stringify(envelope));
          return [results.output.trim(), confinement.allowed, confinement.blocked];
        };
        const [first, second] = [`${TARGET}:80/tcp`, "b.example:81/tcp"];
        assert.deepEqual(await send("run", `http://${TARGET}/`), ["", [], [first]]);
        assert.deepEqual(await send("fetch", `http://${TARGET}/`), [`${TARGET} 80`, [first], []]);
        const both = [first, second];
        assert.deepEqual(await send("fetch", "http://b.example:81/"), [`${TARGET} 81`, both, []]);
        assert.deepEqual(await send("run", `http://${TARGET}/`), [`${TARGET} 80`, both, []]);
        for (let again = 0; again < 2; again++) {
          const stopped = [`${NEIGHBOUR}:80/tcp`];
          assert.deepEqual(await send("run", `http://${NEIGHBOUR}/`), ["", both, stopped]);
        }
      });
    }

    await t.step("an MCP server reaches the call's target only", async () => {
      using project = labProject({ "tools/fetch.clad.toml": MCP_TOOL });
      const server = project.write("server.pl", MCP_SERVER, 0o755);
      const declared = `[mcp.servers.fetcher]\nexec = ["${server}"]\n`;
      Deno.writeTextFileSync(project.path("toolclad.toml"), declared, { append: true });
      const envelope = await call(lab, project, { user }, "fetch", { url: "http://c.example/" });
      assert.equal(envelope.results.raw_output, `${TARGET} 80`, JSON.stringify(envelope));
      assert.deepEqual(envelope.confinement.blocked, [`${NEIGHBOUR}:80/tcp`]);
    });

    for (const setting of [{ user }, { user: USERS[0], lacking: LACKING.relay }]) {
      await t.step(`the browser has only its proxy, as ${setting.user.name}`, async () => {
        const scope = 'allowed_domains = ["site.example"]';
        using project = labProject({
          "tools/web.clad.toml": browserManifest({ commands: ["navigate", "extract"], scope }),
        });
        await using session = openSession(lab, project, setting, "web");
        const { status, error, confinement } = await session.send("navigate", {
          url: "http://site.example/",
        });
        assert.equal(status, "success", error);
        assert.deepEqual(confinement.allowed, ["its filtering proxy"]);
        assert.match((await session.send("extract", {})).results.items[0], /10\.9\.0\.1 80/);

        const command = (pid: number) => Deno.readTextFileSync(`/proc/${pid}/cmdline`);
        const browser = descendantsOf(session.pid).find((pid) =>
          /^[^\0 ]*chrom/.test(command(pid))
        )!;
        assert.equal(command(browser).includes("--no-sandbox"), setting.user.isRoot);
        const beside = ["-t", `${browser}`, "-n", "curl", "-sm", "20", `http://${TARGET}/`];
        assert.equal(new Deno.Command("nsenter", { args: beside }).outputSync().code, 7);
      });
    }

    await t.step("the catalogue's tools work in a project that init has made", async () => {
      using project = tempProject();
      const [user] = USERS;
      const run = (...args: string[]) => toolclad(lab, project, { user }, ...args);
      assert.equal((await run("init")).code, 0);
      const config = Deno.readTextFileSync(project.path("toolclad.toml"));
      assert.match(config, /^sandbox = "required"[^]*^network = "targets"/m);
      project.write("scope/scope.toml", SCOPE);
      const names = ["curl_fetch", "dig_lookup", "nmap_scan", "whois_lookup", "tls_certificate"];
      const added = await run("add", ...names);
      assert.equal(added.code, 0, added.stderr);
      const use = async (name: string, args: object) => {
        const envelope = await call(lab, project, { user }, name, args);
        assert.deepEqual(envelope.confinement?.blocked, [], JSON.stringify(envelope));
        return envelope;
      };
      const text = async (name: string, args: object) =>
        JSON.stringify((await use(name, args)).results);
      assert.match(await text("curl_fetch", { url: `http://[${TARGET6}]:81/` }), /fd09::1 81/);
      assert.match(await text("dig_lookup", { target: "d.example" }), /10\.9\.0\.1/);
      const at = { target: "d.example", server: NEIGHBOUR };
      assert.match(await text("dig_lookup", { ...at, port: 5353 }), /10\.9\.0\.1/);
      assert.match(await text("whois_lookup", { ...at, port: 81 }), /10\.9\.0\.2 81/);
      // The server speaks no TLS, but it is reached.
      const tls = await use("tls_certificate", { target: "d.example", port: 81 });
      assert.match(JSON.stringify(tls), /wrong version number/);
      const scan = await use("nmap_scan", { target: "10.9.0.2/31", ports: "80,90" });
      assert.deepEqual(
        scan.results.hosts?.map(({ ip, ports }) => [ip, ports.map(({ state }) => state)]),
        [[NEIGHBOUR, ["open", "closed"]]],
        JSON.stringify(scan),
      );
    });
  },
);

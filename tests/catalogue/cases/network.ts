import assert from "node:assert/strict";
import { mockServer } from "../../support/mock_server.ts";
import { withEnv } from "../../support/project.ts";
import { type Group, openBench } from "../bench.ts";
import { dnsServer, tcpServer, tlsServer } from "./servers.ts";

/** Only the bench's resolver knows it, so a program reaches it by the checked address or not at all. */
const NAME = "app.example.com";
const UNRESOLVED = "new.example.com";
const LOOPBACK = "127.0.0.1";

function page({ url }: Request) {
  if (url.endsWith("/moved")) return new Response("", { status: 302, headers: { location: "/" } });
  return url.endsWith("/missing") ? new Response("gone", { status: 404 }) : new Response("hello");
}

export const network: Group = {
  programs: ["nmap", "dig", "whois", "curl", "openssl"],
  open: async (tools, sandbox, stack) => stack.use(await openBench(tools, sandbox)),
  cases: {
    async nmap_scan({ results }) {
      await using first = await tcpServer();
      await using second = await tcpServer();
      const both = [first.port, second.port].sort((a, b) => a - b);
      for (const [target, ports] of [[LOOPBACK, [first.port]], [NAME, both]] as const) {
        const { hosts } = await results("nmap_scan", { target, ports: ports.join(",") });
        assert.deepEqual(hosts.map(({ ip, state }) => [ip, state]), [[LOOPBACK, "up"]]);
        assert.deepEqual(
          hosts[0].ports.map(({ port, protocol, state }) => ({ port, protocol, state })),
          ports.map((port) => ({ port, protocol: "tcp", state: "open" })),
        );
      }
    },
    async dig_lookup({ text, refuses }) {
      await using dns = await dnsServer();
      const lookUp = (record_type?: string) =>
        text("dig_lookup", { target: NAME, record_type, server: LOOPBACK, port: dns.port });
      assert.match(await lookUp(), /^app\.example\.com\.\s+60\s+IN\s+A\s+192\.0\.2\.7\n$/);
      assert.match(await lookUp("TXT"), /\sTXT\s+"hello"\n$/);
      assert.equal(await lookUp("MX"), "");
      const asked = { server: LOOPBACK, port: dns.port };
      assert.match(await text("dig_lookup", { ...asked, target: UNRESOLVED }), /192\.0\.2\.7/);
      await refuses("dig_lookup", { ...asked, target: "example.org" }, /not in scope/);
    },
    async whois_lookup({ text, refuses }) {
      await using referred = await tcpServer();
      const referral = `ReferralServer: whois://${LOOPBACK}:${referred.port}`;
      await using registry = await tcpServer((name) => `Domain Name: ${name}\r\n${referral}\r\n`);
      const args = { target: UNRESOLVED, server: LOOPBACK, port: registry.port };
      assert.match(await text("whois_lookup", args), /^Domain Name: new\.example\.com$/m);
      assert.equal(referred.connections(), 0);
      await refuses("whois_lookup", { ...args, target: "example.org" }, /not in scope/);
    },
    async curl_fetch({ text, call, refuses, project }) {
      await using web = mockServer(page);
      project.write("home/.curlrc", 'header = "X-From-Curlrc: 1"\nlocation\n');
      using _home = withEnv({ HOME: project.path("home") });
      const origin = `http://${NAME}:${web.port}`;
      const fetched = await text("curl_fetch", { url: `${origin}/page?a=1&b=2` });
      assert.match(fetched, /^HTTP\/1\.1 200 [^]*\r\n\r\nhello$/);
      assert.match(await text("curl_fetch", { url: `${origin}/moved` }), /302[^]*location: \//);
      await text("curl_fetch", { url: `${web.origin}/`, headers_only: true });
      const missing = await call("curl_fetch", { url: `${origin}/missing` });
      assert.equal(missing.status, "error");
      assert.match(missing.results.raw_output, /404[^]*gone$/);
      await refuses("curl_fetch", { url: `${origin}/[1-3]` }, /url/);
      await refuses("curl_fetch", { url: `gopher://${NAME}:${web.port}/` }, /scheme/);
      assert.deepEqual(
        web.requests.map(({ method, url }) => `${method} ${url}`),
        ["GET /page?a=1&b=2", "GET /moved", "HEAD /", "GET /missing"],
      );
      assert.equal(web.requests[0].headers.get("host"), `${NAME}:${web.port}`);
      assert.equal(web.requests[0].headers.get("x-from-curlrc"), null);
    },
    async tls_certificate({ text, project }) {
      await using server = tlsServer(project.path("outside"), NAME);
      const shown = await text("tls_certificate", { target: NAME, port: server.port });
      assert.match(shown, /^subject=CN ?= ?app\.example\.com$/m);
      assert.match(shown, /NotAfter: /);
      assert.match(shown, /Verify return code: 18 \(self.signed certificate\)/);
    },
  },
};

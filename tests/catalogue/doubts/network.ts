import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import type { Group } from "../bench.ts";
import { api } from "../cases/api.ts";
import { network } from "../cases/network.ts";
import { dnsServer, tcpServer, tlsServer } from "../cases/servers.ts";

const SIX = "::1";

export const oddApi: Group = {
  ...api,
  cases: {
    async github_list_issues({ results, requests }) {
      await results("github_list_issues", { owner: "a", repo: "b", labels: ["R&D", "won't (é)"] });
      const { searchParams } = new URL(requests.at(-1).url, "http://mock");
      assert.equal(searchParams.get("labels"), "R&D,won't (é)");
    },
    async github_create_issue({ results, requests }) {
      const labels = ["R&D", "-1", '"quoted"'];
      await results("github_create_issue", { owner: "a", repo: "b", title: "T", labels });
      assert.deepEqual(JSON.parse(requests.at(-1).body).labels, labels);
    },
  },
};

export const oddNetwork: Group = {
  ...network,
  cases: {
    async nmap_scan({ exact }) {
      await using server = await tcpServer(undefined, SIX);
      for (const target of [SIX, "six.example.com"]) {
        const { hosts: [{ ip, ports: [{ port, state }] }] } = await exact("nmap_scan", {
          target,
          ports: `${server.port}`,
        });
        assert.deepEqual([ip, port, state], [SIX, server.port, "open"]);
      }
    },
    async dig_lookup({ exact, warns, fails }) {
      const asking = ({ port }, target = "app.example.com") => ({ target, server: SIX, port });
      await using sound = await dnsServer({ host: SIX });
      for (const name of ["_dmarc.example.com", "_sip._tcp.example.com"]) {
        const { records } = await exact("dig_lookup", asking(sound, name));
        assert.deepEqual(records, [{ name: `${name}.`, ttl: 60, type: "A", value: "192.0.2.7" }]);
      }
      const saying = (flags: number) => dnsServer({ flags, records: {}, host: SIX });
      for (const [flags, why] of [[0x8182, /SERVFAIL/], [0x8185, /REFUSED/], [0x8184, /failed/]]) {
        await using server = await saying(flags);
        await fails("dig_lookup", asking(server), why);
      }
      await using unknown = await saying(0x8583);
      const nothing = { status: "NXDOMAIN", records: [], raw_output: "" };
      assert.deepEqual(await exact("dig_lookup", asking(unknown)), nothing);
      await using referring = await saying(0x8100);
      await warns("dig_lookup", asking(referring), /may exist/);
    },
    async whois_lookup({ text, fails }) {
      await using registry = await tcpServer((name) => name.startsWith("app") ? "ours\n" : "", SIX);
      const asked = { server: SIX, port: registry.port };
      assert.equal(await text("whois_lookup", { ...asked, target: "app.example.com" }), "ours\n");
      await fails("whois_lookup", { ...asked, target: "new.example.com" }, /without an answer/);
    },
    async curl_fetch({ exact, warns }) {
      const answers = {
        "/packed": () =>
          new Response(gzipSync("hello"), { headers: { "content-encoding": "gzip" } }),
        "/bytes": () => new Response(new Uint8Array([0x89, 0x50])),
        "/long": () => new Response("x".repeat(1_100_000)),
      };
      await using web = Deno.serve(
        { hostname: SIX, port: 0, onListen() {} },
        ({ url }) => answers[new URL(url).pathname](),
      );
      const at = (path: string) => ({ url: `http://six.example.com:${web.addr.port}${path}` });
      assert.match((await exact("curl_fetch", at("/packed"))).raw_output, /\r\n\r\nhello$/);
      await warns("curl_fetch", at("/bytes"), /U\+FFFD/);
      await warns("curl_fetch", at("/long"), /max_bytes/);
    },
    async tls_certificate({ text, project }) {
      await using server = tlsServer(project.path("outside"), "app.example.com", SIX);
      const shown = (target) => text("tls_certificate", { target, port: server.port });
      assert.match(await shown(SIX), /Verify return code: 18 /);
      assert.match(await shown("six.example.com"), /Verify return code: 62 /);
    },
  },
};

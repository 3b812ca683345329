import assert from "node:assert/strict";
import { execute, loadManifest } from "../../mod.ts";
import { testWith } from "../support/needs.ts";
import { libraryProject } from "../support/project.ts";
import { manifestText } from "./bench.ts";
import { tcpServer } from "./cases/servers.ts";

const LOOPBACK = "127.0.0.1";
const IN_SCOPE =
  `[scope]\nallowed_domains = ["app.example.com"]\nallowed_cidrs = ["${LOOPBACK}/32"]\n`;
const INTERNAL = `allow_internal = ["${LOOPBACK}/32"]\n`;
const OUT_OF_SCOPE = `[scope]\nallowed_domains = ["app.example.com"]\n${INTERNAL}`;

const CALLS = {
  nmap_scan: (port) => ({ target: LOOPBACK, ports: `${port}` }),
  curl_fetch: (port) => ({ url: `http://${LOOPBACK}:${port}/` }),
  tls_certificate: (port) => ({ target: LOOPBACK, port }),
  dig_lookup: (port) => ({ target: "app.example.com", server: LOOPBACK, port }),
  whois_lookup: (port) => ({ target: "app.example.com", server: LOOPBACK, port }),
};

for (const [tool, argsFor] of Object.entries(CALLS)) {
  testWith(["sh"], `${tool} spawns nothing out of scope, or without allow_internal`, async () => {
    await using listener = await tcpServer();
    /** Calls the tool with a stand-in for its program, and says whether that was started. */
    const attempt = async (scope?: string) => {
      using project = libraryProject({
        "toolclad.toml": "",
        ...scope && { "scope/scope.toml": scope },
      });
      const text = manifestText(tool);
      const binary = /^binary = "(.*)"$/m.exec(text)![1];
      const mark = project.write("mark", "");
      // Asking for the version reaches no network, so it leaves no mark.
      const script = `[ "$1" = --version ] && exec echo ${binary} 99.0.0\necho spawned > ${mark}`;
      const program = project.write(binary, `#!/bin/sh\n${script}\n`, 0o755);
      const edited = text.replace(
        new RegExp(`(?<=^exec = \\[\\s*)"${binary}"`, "m"),
        `"${program}"`,
      );
      assert.notEqual(edited, text);
      const manifest = loadManifest(project.write("tools/tool.clad.toml", edited));
      const resolver = () => Promise.resolve([LOOPBACK]);
      const refusal = await execute(manifest, argsFor(listener.port), { resolver })
        .then(() => "", ({ message }) => message);
      return { refusal, spawned: Deno.readTextFileSync(mark) !== "" };
    };
    assert.deepEqual(await attempt(IN_SCOPE + INTERNAL), { refusal: "", spawned: true });
    const refusals = [[IN_SCOPE, /loopback|internal/], [OUT_OF_SCOPE, /scope/], [
      undefined,
      /scope/,
    ]];
    for (const [scope, why] of refusals) {
      const { refusal, spawned } = await attempt(scope);
      assert.match(refusal, why);
      assert.equal(spawned, false);
    }
    assert.equal(listener.connections(), 0);
  });
}

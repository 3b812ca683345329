/** The guide to a team's server. tests/e2e/team_test.ts has the console and a real provider. */
import assert from "node:assert/strict";
import { makeCertificates } from "../support/certificates.ts";
import { freePort, mockServer } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { eventually, tempProject } from "../support/project.ts";
import { readerOf } from "./reader.ts";

const NEEDS = ["bwrap", "curl", "openssl"];

testWith(NEEDS, "the guide to a team's server works as written", async () => {
  await using chat = mockServer();
  using tls = tempProject();
  makeCertificates(tls);
  const [plain, secure] = [`${freePort()}`, `127.0.0.1:${freePort()}`];
  await using reader = readerOf("docs/guides/team-server.md", {
    env: { CURL_CA_BUNDLE: tls.path("ca.pem") },
    own: {
      "8080": plain,
      "https://chat.example.com": chat.origin,
      "tools.example.com:8443": secure,
      "0.0.0.0:8443": secure,
    },
  });
  await reader.follow("cat site/index.txt");
  const page = () => Deno.readTextFileSync(reader.path("site/index.txt"));
  await eventually(() => page().includes("ten"), "the granted call to run");
  await reader.follow("--tls-cert");
  await reader.sh(
    `cp ${tls.path("server.pem")} fullchain.pem; cp ${tls.path("server.key")} key.pem`,
  );
  await reader.follow("useradd");

  await reader.sh(`eval "$(declare -f agent | sed 's|http://127.0.0.1:${plain}|https://${secure}|')"
    agent files__remove '{"path": "index.txt"}'`);
  const { text } = JSON.parse((await eventually(() => chat.requests[0], "the chat")).body);
  assert.match(text, /`agent` asks to run `files.remove`/);
  assert.ok(text.includes(`https://${secure}/console`), text);
});

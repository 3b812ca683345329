/** openssl prints more than the handshake, and how much depends on the protocol and on timing. */
import assert from "node:assert/strict";
import { freePort } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { eventually } from "../support/project.ts";
import { openBench } from "./bench.ts";
import { makeCertificate } from "./cases/servers.ts";

const NAME = "app.example.com";
const VERDICT = /Verify return code: 18 \(self.signed certificate\)\n$/;

testWith(["openssl"], "tls_certificate leaves out what follows the handshake", async () => {
  // With this flag openssl always loses its race with the server, and reads all that is sent.
  const edit = (text: string) => text.replace('"-nocommands"', '"-nocommands", "-ign_eof"');
  await using bench = await openBench(["tls_certificate"], false, { edit });
  const certificate = makeCertificate(bench.project.path("outside"), NAME);
  using server = Deno.listenTls({ hostname: "127.0.0.1", port: 0, ...certificate });
  const greeted = server.accept().then(async (client) => {
    await client.write(new TextEncoder().encode("hello\n\0Verify return code: 0 (ok)\n"));
    await client.closeWrite();
    await client.readable.pipeTo(new WritableStream()).catch(() => {});
  });
  const envelope = await bench.call("tls_certificate", { target: NAME, port: server.addr.port });
  await greeted;
  assert.equal(envelope.status, "success", JSON.stringify(envelope));
  const stored = `${bench.project.evidence}/${envelope.scan_id}-tls_certificate/scan.txt`;
  for (const text of [/Resumption PSK/, /hello/]) assert.match(Deno.readTextFileSync(stored), text);
  assert.match(envelope.results.raw_output, VERDICT);
  assert.doesNotMatch(envelope.results.raw_output, /Ticket|PSK|hello|\(ok\)/);
});

testWith(["openssl"], "tls_certificate leaves out the keys of a TLS 1.2 session", async () => {
  await using bench = await openBench(["tls_certificate"], false);
  const cwd = bench.project.path("outside");
  makeCertificate(cwd, NAME);
  const port = freePort();
  const files = ["-cert", "cert", "-key", "key"];
  await using _server = new Deno.Command("openssl", {
    args: ["s_server", "-tls1_2", "-www", "-accept", `127.0.0.1:${port}`, ...files],
    ...{ cwd, stdin: "null", stdout: "null", stderr: "null" },
  }).spawn();
  const listens = () =>
    Deno.connect({ hostname: "127.0.0.1", port }).then((one) => (one.close(), true), () => false);
  await eventually(listens, "openssl to listen");
  const { raw_output } = await bench.exact("tls_certificate", { target: NAME, port });
  assert.match(raw_output, /NotAfter: [^]*Protocol *: TLSv1\.2\n/);
  assert.match(raw_output, VERDICT);
  assert.doesNotMatch(raw_output, /Master-Key|Session-ID|ticket/);
});

import assert from "node:assert/strict";
import { SystemError } from "../../src/platform/interface.ts";
import { discoverTrust } from "../../src/signing/discovery.ts";
import { readPin } from "../../src/signing/pins.ts";
import { verifyPath } from "../../src/signing/verify.ts";
import { rejects } from "../support/manifests.ts";
import { GREET, signingProject } from "./support.ts";

const DOMAIN = "tools.example";
const WELL_KNOWN = `https://${DOMAIN}/.well-known/schemapin.json`;
const REVOCATIONS = `https://${DOMAIN}/revoked.json`;

/** A signed project, and a network that exists only in memory. */
async function site() {
  const project = await signingProject({ "toolclad.toml": `[signatures]\ndomain = "${DOMAIN}"` });
  await project.sign(GREET, { domain: DOMAIN });
  const pages = new Map();
  const dns = { txt: new SystemError("ENOTFOUND", "no such name"), address: "192.0.2.1" };
  const fetched: string[] = [];
  const network = {
    fetch(url: string) {
      fetched.push(url);
      const page = pages.get(url);
      if (!page) return Promise.reject(new SystemError("ENETUNREACH", "no network"));
      return Promise.resolve(page instanceof Response ? page : Response.json(page));
    },
    resolveHost: () => Promise.resolve([dns.address]),
    resolveTxt(name: string) {
      assert.equal(name, `_schemapin.${DOMAIN}`);
      return dns.txt instanceof Error ? Promise.reject(dns.txt) : Promise.resolve(dns.txt);
    },
  };
  const publish = (fields = {}, keys = "keys") =>
    pages.set(WELL_KNOWN, { public_key_pem: project.read(`${keys}/public.pem`), ...fields });
  publish();
  const discover = async (strict = false) =>
    verifyPath(project.path(GREET), await discoverTrust(DOMAIN, strict, network));
  const fails = (fault: RegExp, strict = false) =>
    rejects(discover(strict), "signature_invalid", fault);
  return { ...project, pages, dns, fetched, publish, discover, fails };
}

Deno.test("a key is pinned only once a signature has verified, and then works offline", async () => {
  using s = await site();
  s.pages.clear();
  await s.fails(/cannot discover the key of tools\.example: no network/);
  s.publish({}, "other");
  await s.fails(/not trusted/);
  assert.equal(readPin(DOMAIN), undefined);
  s.publish();
  assert.equal((await s.discover()).signatures[0].trusted.source, "discovery");
  s.pages.clear();
  const offline = await s.discover(true);
  assert.equal(offline.signatures[0].trusted.source, "pin");
  assert.match(offline.warnings[0].help, /pinned key is used/);
  assert.equal(s.load().tool.name, "greet");
});

Deno.test("a changed key is refused, and so is a broken pin", async () => {
  using s = await site();
  await s.discover();
  s.publish({}, "other");
  await s.sign(GREET, { domain: DOMAIN }, "other");
  await s.fails(/has changed[^]*pins\/tools\.example\.json/);
  const { file } = readPin(DOMAIN);
  Deno.writeTextFileSync(file, "");
  await s.fails(/not valid JSON/);
  Deno.writeTextFileSync(file, `{"version": 2}`);
  await s.fails(/not of version 1/);
  Deno.removeSync(file);
  assert.equal((await s.discover()).signatures.length, 1);
});

for (const where of ["the discovery document", "the endpoint"]) {
  Deno.test(`a revocation in ${where} holds, offline too`, async () => {
    using s = await site();
    await s.discover();
    s.pages.set(REVOCATIONS, { revoked_keys: [{ fingerprint: s.fingerprint }] });
    s.publish(
      where === "the endpoint"
        ? { revocation_endpoint: REVOCATIONS }
        : { revoked_keys: [s.fingerprint] },
    );
    await s.fails(/key_revoked/);
    s.publish();
    await s.fails(/key_revoked/);
    s.pages.clear();
    await s.fails(/key_revoked/);
    assert.throws(() => s.load(), /key_revoked/);
  });
}

Deno.test("revocations that cannot be read refuse, even with a pin", async () => {
  using s = await site();
  await s.discover();
  s.publish({ revocation_endpoint: REVOCATIONS });
  await s.fails(/cannot tell whether the key is revoked: no network/);
  s.pages.set(REVOCATIONS, new Response("", { status: 302, headers: { location: "/" } }));
  await s.fails(/HTTP 302/);
  s.pages.set(REVOCATIONS, new Response(" ".repeat(1024 * 1024 + 1)));
  await s.fails(/over 1048576 bytes/);
  s.pages.set(REVOCATIONS, { error: "later" });
  await s.fails(/not a revocation document/);
  s.pages.set(REVOCATIONS, { revoked_keys: [] });
  assert.deepEqual((await s.discover()).warnings, []);
});

Deno.test("plain HTTP and always-blocked addresses are not fetched", async () => {
  using s = await site();
  s.publish({ revocation_endpoint: `http://${DOMAIN}/revoked.json` });
  await s.fails(/only an https URL/);
  s.publish({ revocation_endpoint: "https://169.254.0.7/revoked.json" });
  await s.fails(/always blocked/);
  s.dns.address = "169.254.0.7";
  await s.fails(/always blocked/);
  assert.deepEqual(s.fetched, [WELL_KNOWN, WELL_KNOWN]);
});

Deno.test("a TXT record must agree, if there is one", async () => {
  using s = await site();
  s.dns.txt = [`v=schemapin1; fp=sha256:${"0".repeat(64)}`];
  await s.fails(/domain_mismatch/);
  s.dns.txt = ["v=schemapin1; kid=a"];
  await s.fails(/domain_mismatch/);
  assert.equal(readPin(DOMAIN), undefined);
  for (const txt of [["v=spf1 -all"], ["other", `v=schemapin1;kid=a; fp=${s.fingerprint}`]]) {
    s.dns.txt = txt;
    assert.deepEqual((await s.discover(true)).warnings, []);
  }
  s.dns.txt = new SystemError("EAI_AGAIN", "name lookup failed");
  assert.match((await s.discover()).warnings[0].message, /not checked against DNS/);
  await s.fails(/not checked against DNS/, true);
});

import assert from "node:assert/strict";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { OAuth } from "../../src/server/auth/oauth.ts";
import { tempProject } from "../support/project.ts";

const quiet = { error() {} };
const CONFIG = {
  issuer: "https://id.example.com",
  audience: "tools",
  name_claim: "sub",
  groups_claim: "groups",
};

async function signer(kid: string, issuer = CONFIG.issuer) {
  const { privateKey, publicKey } = await generateKeyPair("ES256");
  const usual = { iss: issuer, aud: "tools", sub: "ann", exp: Date.now() / 1000 + 600 };
  return {
    usual,
    jwk: { ...await exportJWK(publicKey), kid },
    sign: (claims = {}) =>
      new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg: "ES256", kid }).sign(
        privateKey,
      ),
  };
}

Deno.test("with keys from a file, only a current JWT of that issuer for this audience is taken", async () => {
  const [good, stranger] = [await signer("a"), await signer("a")];
  using project = tempProject({ "keys.json": JSON.stringify({ keys: [good.jwk] }) });
  const open = (more = {}) =>
    new OAuth({ ...CONFIG, jwks_file: "keys.json", ...more }, project.dir, quiet);
  const oauth = open();
  assert.deepEqual(await oauth.verify(await good.sign({ groups: ["sre"] })), {
    name: "ann",
    groups: ["sre"],
  });
  const shared = new TextEncoder().encode(JSON.stringify(good.jwk));
  for (
    const token of [
      stranger.sign(),
      new UnsecuredJWT(good.usual).encode(),
      new SignJWT(good.usual).setProtectedHeader({ alg: "HS256", kid: "a" }).sign(shared),
      ...[
        { exp: 1 },
        { exp: undefined },
        { nbf: Date.now() / 1000 + 600 },
        { iss: "https://id.example.org" },
        { aud: "other" },
        { sub: "" },
        { groups: [{ name: "sre" }] },
        { _claim_names: { groups: "src1" } },
      ].map(good.sign),
      "a.b.c",
    ]
  ) assert.equal((await oauth.verify(await token)).status, 401);

  const nested = open({ name_claim: "email", groups_claim: "realm_access.roles" });
  const claims = { email: "ann@example.com", realm_access: { roles: ["sre"] } };
  assert.deepEqual(await nested.verify(await good.sign(claims)), {
    name: claims.email,
    groups: ["sre"],
  });
  assert.equal(
    (await nested.verify(await good.sign({ ...claims, email_verified: false }))).status,
    401,
  );
  for (
    const more of [{ issuer: "http://id.example.com" }, { jwks_file: "none.json" }, {
      scopes: ["a b"],
    }]
  ) {
    assert.throws(() => open(more), { code: "invalid_config" });
  }
});

Deno.test("keys follow the provider, outlast its absence for a day, and are not asked for by every token", async () => {
  let [keys, up, asked, now] = [[], false, 0, 0];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    if (!up) return new Response(null, { status: 500 });
    return Response.json(
      url.endsWith("/keys") ? (asked++, { keys }) : { issuer, jwks_uri: `${issuer}/keys` },
    );
  });
  const issuer = `http://127.0.0.1:${server.addr.port}`;
  const [old, next] = [await signer("old", issuer), await signer("next", issuer)];
  const oauth = new OAuth({ ...CONFIG, issuer }, "/", quiet, () => now);
  const outcome = async (by) =>
    oauth.verify(await by.sign()).then(({ name, status }) => name ?? status);
  assert.equal(await outcome(old), 503);
  [keys, up, now] = [[old.jwk], true, 10_000];
  assert.deepEqual([await outcome(old), await outcome(next), await outcome(next), asked], [
    "ann",
    401,
    401,
    1,
  ]);
  [keys, now] = [[next.jwk], 20_000];
  assert.deepEqual([await outcome(next), await outcome(old)], ["ann", 401]);
  [up, now] = [false, 3_600_000];
  assert.equal(await outcome(next), "ann");
  now = 25 * 3_600_000;
  assert.equal(await outcome(next), 503);
});

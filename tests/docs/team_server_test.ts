/** The guide to a team's server. tests/e2e/team_test.ts has the console and a real provider. */
import assert from "node:assert/strict";
import { makeCertificates } from "../support/certificates.ts";
import { TOOLCLAD } from "../support/cli.ts";
import { freePort, mockServer } from "../support/mock_server.ts";
import { testWith } from "../support/needs.ts";
import { eventually, tempProject } from "../support/project.ts";
import { argvFor, USERS } from "../support/users.ts";
import { type Reader, readerOf, shellWords } from "./reader.ts";

const IS_ROOT = Deno.uid() === 0;

/** Starts a shell with a copy of /etc, and with its own of each other folder that the guide changes. */
function privateRoot(copy: string) {
  const script = `cp -a /etc ${copy}; mount -n --bind ${copy} /etc
    for dir in /srv /var/lib /var/log; do mount -n -t tmpfs -o mode=755 tmpfs $dir; done
    exec "$@"`;
  return ["unshare", "--mount", "sh", "-ec", script, "sh"];
}

/** Does with a unit what systemd would, since the tests' private systemd has only one account. */
function startUnit(reader: Reader, unit: string) {
  const values = (key: string) =>
    [...unit.replaceAll("\\\n", "").matchAll(new RegExp(`^${key}=(.*)`, "gm"))].map((m) => m[1]);
  const [user, state] = [values("User"), `/var/lib/${values("StateDirectory")}`];
  const program = shellWords(argvFor(USERS.at(-1)!, TOOLCLAD));
  return reader.sh(`install -d -o ${user} -m ${values("StateDirectoryMode")} ${state}
    cd ${values("WorkingDirectory")}
    setpriv --reuid ${user} --regid ${user} --clear-groups --reset-env \\
      env DENO_NO_UPDATE_CHECK=1 ${values("Environment").join(" ")} \\
      ${values("ExecStart")[0].replace("/usr/local/bin/toolclad", program)} &`);
}

const NEEDS = ["bwrap", "curl", "openssl", "useradd", "setpriv"];

testWith(NEEDS, "the guide to a team's server works as written", async (t) => {
  await using chat = mockServer();
  await using provider = mockServer();
  using files = tempProject();
  makeCertificates(files);
  const [plain, secure] = [`${freePort()}`, `127.0.0.1:${freePort()}`];
  await using reader = readerOf("docs/guides/team-server.md", {
    launcher: IS_ROOT ? privateRoot(files.path("etc")) : [],
    env: { CURL_CA_BUNDLE: files.path("ca.pem") },
    own: {
      "8080": plain,
      "https://chat.example.com": chat.origin,
      "https://id.example.com": provider.origin,
      "tools.example.com:8443": secure,
      "0.0.0.0:8443": secure,
    },
  });
  const prints = (command: string, text: string) =>
    eventually(async () => (await reader.sh(`${command} || true`)).includes(text), text);

  await reader.follow("cat site/index.txt");
  await prints("cat site/index.txt", "ten");
  await reader.follow("--tls-cert");
  await reader.sh(
    `cp ${files.path("server.pem")} fullchain.pem; cp ${files.path("server.key")} key.pem`,
  );
  await reader.follow("useradd");

  /** Has the agent ask for a change at the public address, and gives the id from the chat's link. */
  async function ask() {
    const seen = chat.requests.length;
    await reader.sh(
      `eval "$(declare -f agent | sed 's|http://127.0.0.1:${plain}|https://${secure}|')"
      agent files__replace '{"path": "index.txt", "old": "ten", "new": "six"}'`,
    );
    const isNew = ({ body }) => JSON.parse(body).event === "approval.requested";
    const { body } = await eventually(() => chat.requests.slice(seen).find(isNew), "the chat");
    const [, id] = JSON.parse(body).text.split(`https://${secure}/console#/waiting/`);
    assert.match(id, /^[0-9a-f]{12}$/);
    assert.match(JSON.parse(body).text, /index\.txt 1 old=ten new=six`/);
    return id;
  }
  const answer = async (verb: string) =>
    reader.sh(`TOOLCLAD_CA_FILE=$CURL_CA_BUNDLE toolclad approvals ${verb} ${await ask()} \\
      --server https://${secure}`);
  await answer("deny");

  await t.step({
    name: "as a system service (needs root)",
    ignore: !IS_ROOT,
    async fn() {
      await reader.sh("kill %% && wait");
      await reader.follow("[Service]");
      await startUnit(reader, reader.take());
      await prints(`curl --silent https://${secure}/healthz`, "ok");
      await answer("grant");
      await prints("cat /srv/site/index.txt", "six");
      assert.equal(await reader.sh("runuser -u toolclad -- find . -writable"), "");

      await prints("cat /var/lib/toolclad/evidence/ledger/*.jsonl", '"success"');
      await reader.follow("[serve.oauth]");

      await reader.sh("AGENT_TOKEN=$(toolclad token add second)");
      const read = `agent files__read '{"path": "index.txt"}'`;
      await prints(read, "no Cedar policy permits");
      await reader.save("toolclad.toml", '[serve.groups]\nagents = ["agent", "second"]\n');
      await prints(read, "We open at six.");

      await reader.follow();
      const metadata = `https://${secure}/.well-known/oauth-protected-resource/mcp`;
      await prints(`curl --silent ${metadata}`, provider.origin);
    },
  });
});

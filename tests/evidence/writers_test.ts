import assert from "node:assert/strict";
import { join } from "node:path";
import { build, stop } from "esbuild";
import { testUnless, testWith } from "../support/needs.ts";
import { REPO } from "../support/project.ts";
import { refusal } from "./entries.ts";
import { laterMoment, tempLedger } from "./support.ts";

const NODE_PLATFORM = {
  name: "node-platform",
  setup: (build) =>
    build.onResolve(
      { filter: /^\.\/deno\.ts$/ },
      () => ({ path: join(REPO, "src/platform/node.ts") }),
    ),
};

/** Bundles a test program, which then starts quickly, and on Node too. */
async function bundle(ledger, name: string, runtime = "deno") {
  const outfile = ledger.path(`${name}.${runtime}.mjs`);
  await build({
    entryPoints: [join(REPO, "tests/evidence", `${name}.ts`)],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    plugins: runtime === "node" ? [NODE_PLATFORM] : [],
  }).finally(stop);
  return outfile;
}

const deno = (program: string) => [Deno.execPath(), "run", "-A", "--no-config", program];
const hasNode = (Deno.env.get("PATH") ?? "").split(":").some((dir) => {
  try {
    return Deno.statSync(join(dir, "node")).isFile;
  } catch {
    return false;
  }
});

/** Starts a caller. `go` lets it run, kills it after some calls, and gives the ids it printed. */
async function startCaller([program, ...args]: string[]) {
  const child = new Deno.Command(program, { args, stdin: "piped", stdout: "piped" }).spawn();
  const reader = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  assert.equal((await reader.read()).value, "ready\n");
  return async function go(killAfter = Infinity) {
    await child.stdin.close();
    let [text, killed] = ["", false];
    for (let piece; !(piece = await reader.read()).done;) {
      text += piece.value;
      if (killed || text.split("\n").length <= killAfter) continue;
      killed = true;
      child.kill("SIGKILL");
    }
    const status = await child.status;
    assert.ok(killed || status.success);
    return text.split("\n").slice(0, -1);
  };
}

async function assertHolds(ledger, returned: string[]) {
  assert.equal((await ledger.verify()).fault, undefined);
  const calls = await ledger.calls();
  const finished = new Set(calls.filter((c) => c.status === "success").map((c) => c.scan_id));
  assert.deepEqual(returned.filter((id) => !finished.has(id)), []);
  assert.equal(new Set(calls.map((call) => call.scan_id)).size, calls.length);
  return calls;
}

testUnless(
  hasNode ? [] : ["node"],
  "eight writers on Deno and Node, some killed, lose no call",
  async () => {
    using ledger = tempLedger();
    const programs = [deno(await bundle(ledger, "caller")), [
      "node",
      await bundle(ledger, "caller", "node"),
    ]];
    const callers = await Promise.all(Array.from(
      { length: 8 },
      (_, n) => startCaller([...programs[n % 2], ledger.root, `w${n}`, "100"]),
    ));
    const returned = await Promise.all(
      callers.map((go, n) => go(n < 4 ? 1 + Math.floor(Math.random() * 60) : Infinity)),
    );
    assert.deepEqual(returned.slice(4).map((ids) => ids.length), [100, 100, 100, 100]);
    await ledger.call("afterwards");
    const calls = await assertHolds(ledger, returned.flat());
    assert.ok(calls.filter((call) => call.status !== "success").length <= 4);
  },
);

Deno.test("prunes and verifies that run among writers disturb nothing", async () => {
  using ledger = tempLedger();
  const program = await bundle(ledger, "caller");
  const moments = [];
  for (let n = 0; n < 6; n++) {
    await ledger.call(`old${n}a`, `old${n}b`);
    if (n % 2) await ledger.append({ kind: "rollover" });
    moments.push(await laterMoment());
  }
  const callers = await Promise.all(
    [0, 1, 2].map((n) => startCaller([...deno(program), ledger.root, `w${n}`, "150"])),
  );
  const running = Promise.all(callers.map((go) => go()));
  while (moments.length > 0) {
    const pair = moments.splice(0, 2).map(ledger.prune);
    const [verdict] = await Promise.all([ledger.verify(), ...pair]);
    assert.equal(verdict.fault, undefined);
  }
  const calls = await assertHolds(ledger, (await running).flat());
  assert.equal(calls.length, 450);
});

testWith(
  ["bwrap"],
  "a full disk refuses the append, and the next one works once there is room",
  async () => {
    using ledger = tempLedger();
    await ledger.append(refusal("first"));
    const program = await bundle(ledger, "bad_disk");
    const inside = async (mount: string[], mode: string) => {
      const args = ["--dev-bind", "/", "/", ...mount, ...deno(program), ledger.root, mode];
      const { stdout } = await new Deno.Command("bwrap", { args, stderr: "inherit" }).output();
      return JSON.parse(new TextDecoder().decode(stdout));
    };

    const full = await inside(
      ["--perms", "700", "--size", "65536", "--tmpfs", ledger.root],
      "full",
    );
    assert.equal(full.code, "evidence_unavailable");
    assert.match(full.message, /no space left/);
    assert.deepEqual([full.fault, full.records], [undefined, full.appended + 1]);

    const readOnly = await inside(["--ro-bind", ledger.root, ledger.root], "read-only");
    assert.equal(readOnly.code, "evidence_unavailable");
    assert.match(readOnly.message, /read-only/);
    assert.deepEqual([readOnly.fault, readOnly.records], [undefined, 1]);
  },
);

/** An upstream MCP server or a browser that dies is tested with its backend. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { stop } from "esbuild";
import { openToolbox } from "../../mod.ts";
import { manifest } from "../../scripts/bench/manifests.ts";
import { bundle } from "../../scripts/build/bundle.ts";
import { which } from "../../scripts/build/which.ts";
import { rejects } from "../support/manifests.ts";
import { findProgram, testUnless } from "../support/needs.ts";
import { libraryProject, REPO, tempProject } from "../support/project.ts";

const TOOLS = {
  "tools/echo.clad.toml": manifest("echo", ["echo", "hello"]),
  "tools/table.clad.toml": manifest("table", ["seq", "3"], { output: { format: "csv" } }),
  "tools/confined.clad.toml": manifest("confined", ["echo", "hello"], { tool: { sandbox: {} } }),
};

const OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"];
const FAULTS = {
  full: { wrapper: OWN_MOUNTS, cause: /no space left/i },
  read_only: { wrapper: OWN_MOUNTS, cause: /read-only/i },
  descriptors: {
    wrapper: ["prlimit", "--nofile=256"],
    cause: /too many (open files|files are open)/i,
  },
};
const STARTS = {
  deno: [Deno.execPath(), "run", "-A", "-q", "--no-config"],
  node: [which("node")],
};

async function endure(start: string[], { cli, library }, fault: string) {
  using project = tempProject(TOOLS);
  Deno.mkdirSync(project.evidence, { mode: 0o700 });
  const [wrapper, ...flags] = FAULTS[fault].wrapper;
  const { code, stdout, stderr } = await new Deno.Command(wrapper, {
    args: [...flags, ...start, join(REPO, "tests/stress/faulty_host.mjs"), library, fault],
    cwd: project.dir,
    env: { TOOLCLAD_EVIDENCE_DIR: project.evidence, CLI: JSON.stringify([...start, cli]) },
  }).output();
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  return JSON.parse(new TextDecoder().decode(stdout));
}

for (const [runtime, start] of Object.entries(STARTS)) {
  const missing = ["unshare", "mount", "prlimit", "bwrap"].filter((name) => !findProgram(name));
  if (!start[0]) missing.push(runtime);
  testUnless(
    missing,
    `on ${runtime}, a fault of the host is named and then forgotten`,
    async (t) => {
      using folder = tempProject();
      const built = await bundle(runtime, folder.dir).finally(stop);
      for (const [fault, { cause }] of Object.entries(FAULTS)) {
        await t.step(fault, async () => {
          const { before, during, after, scratch, verdict } = await endure(start, built, fault);
          const failed = (calls) => calls.filter(({ outcome }) => outcome !== "success");
          assert.ok(failed(during).length > 0, "the fault had no effect");
          const unclear = failed(during)
            .filter(({ outcome, message }) => outcome === "thrown" || !cause.test(message));
          assert.deepEqual(
            { unclear, stillFailing: failed([before, ...after]), scratch, verifies: verdict.ok },
            { unclear: [], stillFailing: [], scratch: [], verifies: true },
          );
        });
      }
    },
  );
}

Deno.test("a look-up that hangs refuses its own call, and holds up no other", async () => {
  const args = { host: { type: "scope_target", required: true, block_internal: true } };
  using project = libraryProject({
    "tools/echo.clad.toml": manifest("echo", ["echo", "{host}"], { args }),
    "scope/scope.toml": `scope = { allowed_domains = ["*.example.com"] }`,
  });
  // The tool only prints the name, so nothing is ever sent to this address.
  const resolver = (host) => host.startsWith("hangs.") ? new Promise(() => {}) : ["93.184.215.14"];
  const toolbox = await openToolbox(project.dir, { ledger: true, resolver });
  const call = (name: string) => toolbox.call("echo", { host: `${name}.example.com` });
  const hanging = rejects(call("hangs"), "out_of_scope", /hangs\.example\.com.*no answer within/);
  assert.equal((await call("meanwhile")).status, "success");
  await hanging;
  assert.equal((await call("afterwards")).results.raw_output, "afterwards.example.com\n");
  await toolbox.close();
});

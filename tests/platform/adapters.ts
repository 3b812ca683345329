import { join } from "node:path";
import { bundleEntries, DENO_SUPPORT } from "../../scripts/build/bundle.ts";
import { findOldDeno, OLD_FLAGS } from "../../scripts/build/old_deno.ts";
import { which } from "../../scripts/build/which.ts";
import { FROM_SOURCE } from "../support/cli.ts";
import { testUnless } from "../support/needs.ts";
import { REPO, tempProject } from "../support/project.ts";

const PROBE = "tests/platform/probe.ts";
const built = tempProject();
addEventListener("unload", () => built[Symbol.dispose]());
await bundleEntries("node", built.dir, { probe: PROBE });
await bundleEntries("deno", built.dir, { probe: PROBE, ...DENO_SUPPORT });

/** The probe on this Deno, with only these permissions. */
export function denoProbe(...permissions: string[]) {
  return [
    Deno.execPath(),
    "run",
    "--no-prompt",
    ...permissions,
    ...FROM_SOURCE,
    join(REPO, PROBE),
  ];
}

const ADAPTERS = {
  "Deno": denoProbe("-A"),
  "Node": [which("node"), built.path("probe.cjs")],
  "Deno 1.41": [
    findOldDeno(),
    "run",
    "-A",
    "--no-config",
    ...OLD_FLAGS,
    built.path("probe.js"),
  ],
};

export function probe(argv: string[]) {
  const start = (args: string[], env: Record<string, string> = {}) => {
    const cache = ["HOME", "DENO_DIR"].filter(Deno.env.has).map((n) => [n, Deno.env.get(n)]);
    return new Deno.Command(argv[0], {
      args: [...argv.slice(1), ...args],
      clearEnv: true,
      env: { ...Object.fromEntries(cache), DENO_NO_UPDATE_CHECK: "1", ...env },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  };
  const run = async (args: string[], env: Record<string, string> = {}, stdin = "") => {
    const child = start(args, env);
    const input = new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
    const [{ code, stdout, stderr }] = await Promise.all([child.output(), input]);
    const [out, err] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
    return { code, stdout: out, stderr: err };
  };
  const json = async (args: string[], env?: Record<string, string>) => {
    const { code, stdout, stderr } = await run(args, env);
    if (code !== 0) throw new Error(`the probe ended with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  };
  return { argv, start, run, json };
}

/** One test for each runtime, each of which really runs the probe there. */
export function testAdapters(
  name: string,
  body: (adapter: ReturnType<typeof probe>) => Promise<void>,
  missing: string[] = [],
) {
  for (const [runtime, argv] of Object.entries(ADAPTERS)) {
    const absent = argv[0] ? missing : [runtime, ...missing];
    testUnless(absent, `${runtime}: ${name}`, () => body(probe(argv as string[])));
  }
}

const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin".split(":");

const IN_CI = Deno.env.get("CI") === "true";

/** Where a system program is installed, if it is. */
export function findProgram(name: string) {
  const candidates = name.includes("/") ? [name] : SYSTEM_PATH.map((dir) => `${dir}/${name}`);
  return candidates.find((path) => {
    try {
      return Deno.statSync(path).isFile;
    } catch {
      return false;
    }
  });
}

type Body = (context: Deno.TestContext) => void | Promise<void>;

/** A test that skips and names what is `missing`, or under `CI=true` fails for it. */
export function testUnless(missing: string[], name: string, body: Body) {
  if (missing.length === 0) return Deno.test(name, body);
  Deno.test(`${name} (needs ${missing.join(", ")})`, { ignore: !IN_CI }, () => {
    throw new Error(`missing on this machine: ${missing.join(", ")}`);
  });
}

/** A test that needs system programs. */
export function testWith(programs: string[], name: string, body: Body) {
  testUnless(programs.filter((program) => !findProgram(program)), name, body);
}

/** A test on other people's files, in the folder named by `TOOLCLAD_INTEROP_DIR`. */
export function interopTest(name: string, body: (dir: string) => void | Promise<void>) {
  const dir = Deno.env.get("TOOLCLAD_INTEROP_DIR");
  Deno.test(
    dir ? name : `${name} (needs TOOLCLAD_INTEROP_DIR)`,
    { ignore: !dir },
    () => body(dir!),
  );
}

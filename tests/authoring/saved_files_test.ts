import assert from "node:assert/strict";
import { dirname } from "node:path";
import { openToolbox } from "../../src/toolbox/toolbox.ts";
import { libraryProject, withEnv } from "../support/project.ts";
import { latin1, SAVED_AS } from "./saved_as.ts";

const MANIFEST = "tools/say.clad.toml";
const CONFIG = "toolclad.toml";
const SCOPE = "scope/scope.toml";
const SECRETS = "secrets.toml";
const POLICY = "policies/say.cedar";

const FILES: Record<string, string> = {
  [MANIFEST]: `# A tool
[tool]
name = "say"
binary = "printenv"
timeout_seconds = 30
description = """
Grüße
日本語 😀"""
[args.host]
type = "scope_target"
scope_check = true
[args.word]
type = "greeting"
[command]
exec = ["printenv", "PLAIN", "HIDDEN"]
env = { PLAIN = "naïve", HIDDEN = "{_secret:token}" }
[output]
format = "text"
`,
  [CONFIG]:
    '# Réglages\nversion = 1\n[types.greeting]\nbase = "enum"\nallowed = ["olá", "adiós"]\n',
  [SCOPE]: '# Périmètre\nversion = 1\n[scope]\nallowed_domains = ["*.Example.COM"]\n' +
    'blocked_domains = ["ADMIN.example.com"]\n',
  [SECRETS]: '# Clés\ntoken = "sésame-ouvre-toi"\n',
  [POLICY]: "// Règles\npermit (principal, action, resource);\n// Sauf\n" +
    'forbid (principal, action, resource) when { context.args.word == "adiós" };\n',
};

type Files = Record<string, string | Uint8Array>;

/** All that a caller can see of a project: each of the five files decides a part of it. */
async function observe(files: Files, { folder = "p", linked = false } = {}) {
  using project = libraryProject();
  for (const [name, content] of Object.entries(files)) {
    const place = project.path(folder, name);
    const real = project.write(`${linked ? "store" : folder}/${name}`, content, 0o600);
    Deno.mkdirSync(dirname(place), { recursive: true });
    if (linked) Deno.symlinkSync(real, place);
  }
  Deno.symlinkSync(project.path(folder), project.path("link"));
  const dir = project.path(linked ? "link" : folder);
  using _secrets = withEnv({ TOOLCLAD_SECRETS_FILE: `${dir}/${SECRETS}` });
  const toolbox = await openToolbox(dir, {});
  try {
    for (const { error } of toolbox.failures()) throw error;
    const call = (host: string, word: string) => toolbox.call("say", { host, word });
    const { results } = await call("www.EXAMPLE.com", "olá");
    const refusals = [call("admin.example.com", "olá"), call("www.example.com", "adiós")];
    return {
      description: toolbox.list()[0].schema.description,
      output: results.raw_output,
      refusals: await Promise.all(refusals.map((call) => call.catch(({ code }) => code))),
    };
  } finally {
    await toolbox.close();
  }
}

const EXPECTED = {
  description: "Grüße\n日本語 😀",
  output: "naïve\n[redacted]\n",
  refusals: ["out_of_scope", "policy_denied"],
};

for (const [name, save] of Object.entries(SAVED_AS)) {
  Deno.test(`files saved as ${name} give the same result`, async () => {
    const files = Object.entries(FILES).map(([file, text]) => [file, save(text)]);
    assert.deepEqual(await observe(Object.fromEntries(files)), EXPECTED);
  });
}

Deno.test("a folder with spaces, and links, give the same result", async () => {
  assert.deepEqual(await observe(FILES, { folder: "My Tools (é) #1 %20" }), EXPECTED);
  assert.deepEqual(await observe(FILES, { linked: true }), EXPECTED);
});

async function refusalWith(file: string, content: string | Uint8Array) {
  const error = await observe({ ...FILES, [file]: content }).then(() => undefined, (e) => e);
  assert.equal(typeof error?.code, "string", `${file}: ${error?.stack ?? "it was accepted"}`);
  return error.message as string;
}

const SLIPS: [file: string, good: string, bad: string, line: number, cause: RegExp][] = [
  [MANIFEST, '"say"', "“say”", 3, /smart quotes/],
  [CONFIG, '"enum"', "‘enum’", 4, /smart quotes/],
  [SCOPE, '"*.Example.COM"', "“*.example.com”", 4, /smart quotes/],
  [SECRETS, '"sésame-ouvre-toi"', "“sésame-ouvre-toi”", 2, /smart quotes/],
  [POLICY, '"adiós"', "“adiós”", 4, /smart quote/],
  [MANIFEST, "binary", "Binary", 4, /lower case/],
  [MANIFEST, "[output]", "[Output]", 17, /lower case/],
  [CONFIG, "allowed", "ALLOWED", 5, /lower case/],
  [SCOPE, "blocked_domains", "Blocked_Domains", 5, /lower case/],
  [SECRETS, "token", "Token", 2, /case/],
  [MANIFEST, "30", '"30"', 5, /without quotes/],
  [CONFIG, "1", '"1"', 2, /without quotes/],
  [SCOPE, "1", '"1"', 2, /without quotes/],
];

for (const [file, good, bad, line, cause] of SLIPS) {
  Deno.test(`${bad} in ${file} is refused with its cause and line`, async () => {
    const text = FILES[file].replace(good, bad);
    const message = await refusalWith(file, SAVED_AS["UTF-16 from Windows"](text));
    assert.match(message, cause);
    assert.ok(message.includes(`${file.split("/").at(-1)}:${line}`), message);
    assert.doesNotMatch(message, /ouvre/);
  });
}

for (const [file, text] of Object.entries(FILES)) {
  Deno.test(`${file} is refused in Latin-1, and past 1 MiB`, async () => {
    const message = await refusalWith(file, latin1(text));
    assert.match(message, /Latin-1/);
    assert.ok(message.includes(`${file.split("/").at(-1)}:${file === MANIFEST ? 7 : 1}`), message);
    assert.match(await refusalWith(file, text + "\n".repeat(2 ** 20)), /limit of 1048576 bytes/);
  });

  Deno.test(`${file} is refused past 64 levels of nesting`, async () => {
    const nested = `${"[".repeat(5000)}${"]".repeat(5000)}`;
    const deep = file === POLICY
      ? `permit (principal, action, resource) when { ${nested} == [] };`
      : `x = ${nested}`;
    assert.match(await refusalWith(file, `${deep}\n${text}`), /limit of 64/);
  });
}

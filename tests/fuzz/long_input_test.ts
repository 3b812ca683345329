/**
 * Inputs on which a careless regular expression takes quadratic time. Each is long enough that this
 * would take minutes, so the bound on processor time is no measure of the machine's speed.
 */
import assert from "node:assert/strict";
import { REPO } from "../support/project.ts";
import { testWith } from "../support/needs.ts";

const PROGRAM = `
import { checkScope, loadManifestFromString, ToolCladError } from "./mod.ts";
const long = (piece) => piece.repeat(900_000) + "x";
const load = (text) => loadManifestFromString(\`tool.name = "t"\\noutput = {}\\n\${text}\`);
try { CASE; } catch (thrown) { if (!(thrown instanceof ToolCladError)) throw thrown; }`;

const CASES = {
  "the host of a URL": 'checkScope("http://[" + long(":"), {})',
  "a program's name": 'load(`command.exec = ["${long("0")}"]`)',
  "a body":
    'load(`http = { method = "PUT", url = "https://example.com", body_template = "${long(" ")}" }`)',
  "a browser's domain":
    'load(`browser = { scope.allowed_domains = ["${long(".")}"], commands.snapshot.description = "d" }`)',
};

for (const [name, code] of Object.entries(CASES)) {
  testWith(["prlimit"], `${name} may be very long`, async () => {
    const args = ["--cpu=20", Deno.execPath(), "eval", PROGRAM.replace("CASE", () => code)];
    const { success, signal, stderr } = await new Deno.Command("prlimit", { args, cwd: REPO })
      .output();
    assert.ok(success, signal ?? new TextDecoder().decode(stderr));
  });
}

import assert from "node:assert/strict";
import { which } from "../../scripts/build/which.ts";
import { tempProject } from "../support/project.ts";
import { staged } from "./staged.ts";

const MANIFEST = `
[tool]
name = "big"
version = "1.0.0"
binary = "cat"
description = "Prints a large document"
[command]
exec = ["cat", "FILE"]
[output]
format = "xml"
select = "r.p[:30000]"
`;

const BUILDS = {
  "the binary": [staged("alone/toolclad")],
  "the npm package": [which("node")!, staged("consumer/node_modules/.bin/toolclad")],
};

/** The user time of a process, and of its children that have ended. */
function userTicks(pid: number) {
  const fields = Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ")[1].split(" ");
  return { own: Number(fields[11]), children: Number(fields[13]) };
}

// Where the worker cannot start, the main thread parses in its place and the result is the same.
for (const [name, [program, ...args]] of Object.entries(BUILDS)) {
  Deno.test(`${name} parses large output in a worker process`, async () => {
    using project = tempProject({ "big.xml": `<r>${"<p>text</p>".repeat(700_000)}</r>` });
    project.write("big.clad.toml", MANIFEST.replace("FILE", project.path("big.xml")));
    const child = new Deno.Command(program, {
      args: [...args, "run", project.path("big.clad.toml")],
      env: { TOOLCLAD_EVIDENCE_DIR: project.evidence },
      stdout: "piped",
    }).spawn();
    // The envelope is larger than a pipe holds, so the process waits here to be looked at.
    const stdout = child.stdout.getReader();
    const { value } = await stdout.read();
    const { own, children } = userTicks(child.pid);
    await stdout.cancel();
    await child.status;
    assert.match(new TextDecoder().decode(value), /"status": "success"/);
    assert.ok(own < children / 2, `it did ${own} ticks of work, and its worker ${children}`);
  });
}

import { fileURLToPath } from "node:url";
import { openToolbox } from "../../../src/toolbox/toolbox.ts";
import { libraryProject } from "../../support/project.ts";

export const SECRET = "correct-horse-battery";

/** The argv of the scripted server, which appends each message that it gets to `log`. */
export function scriptedServer(log: string) {
  const script = fileURLToPath(new URL("scripted_server.ts", import.meta.url));
  return [Deno.execPath(), "run", "-A", "-q", "--no-config", script, log];
}

/** A toolbox with one proxy tool. `server` is the body of its server's table; stdio by default. */
export async function openProxy({ server = "", tool = "", output = 'format = "text"' } = {}) {
  const project = libraryProject({
    "log": "",
    "tools/proxy.clad.toml": `
[tool]
name = "proxy"
${tool}
[args.what]
type = "string"
required = true
[args.count]
type = "integer"
[mcp]
server = "scripted"
tool = "act"
[mcp.field_map]
what = "act"
[output]
${output}`,
  }, { TOOLCLAD_SECRET_TOKEN: SECRET, TOOLCLAD_KILL_GRACE_MS: "100" });
  server ||= `exec = ${JSON.stringify(scriptedServer(project.path("log")))}
env = { TOKEN = "{_secret:token}" }`;
  project.write("toolclad.toml", `[mcp.servers.scripted]\n${server}`);
  const toolbox = await openToolbox(project.dir, {});
  const call = (what: string, options = {}) => toolbox.call("proxy", { what }, options);
  return {
    project,
    toolbox,
    call,
    pid: async () => Number((await call("pid")).results.raw_output),
    /** What the stdio server has received. */
    received: () =>
      Deno.readTextFileSync(project.path("log")).split("\n").slice(0, -1).map((l) => JSON.parse(l)),
    async [Symbol.asyncDispose]() {
      await toolbox.close();
      project[Symbol.dispose]();
    },
  };
}

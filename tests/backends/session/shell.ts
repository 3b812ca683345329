import { openToolbox } from "../../../src/toolbox/toolbox.ts";
import { libraryProject } from "../../support/project.ts";

type Settings = {
  tool?: string;
  session?: string;
  interaction?: string;
  rest?: string;
  startup?: string;
  sentinel?: boolean;
};

/** A shell as a session: it can be made to behave as badly as any program. */
export function shellManifest(settings: Settings = {}) {
  const { tool = "", session = "", interaction = "", rest = "", startup = "sh" } = settings;
  return `
[tool]
name = "shell"
binary = "${startup.split(" ")[0]}"
mode = "session"
allow_interpreter = true
${tool}
[session]
startup_command = "${startup}"
ready_pattern = 'ready\\d*> '
${settings.sentinel === false ? "" : 'sentinel_command = "echo {_sentinel}"'}
${session}
[session.env]
PS1 = "ready> "
WORD = "{_secret:word}"
[session.interaction]
${interaction}
[session.commands.run]
description = "Run a line"
pattern = ".+"
[output]
format = "json"
${rest}`;
}

export const SECRET = "correct-horse-battery";

export async function openShell(settings: Settings = {}, options = {}) {
  const project = libraryProject({ "tools/shell.clad.toml": shellManifest(settings) }, {
    TOOLCLAD_SECRET_WORD: SECRET,
    TOOLCLAD_KILL_GRACE_MS: "100",
  });
  const toolbox = await openToolbox(project.dir, options);
  const call = (command: string, extra = {}) => toolbox.call("shell.run", { command }, extra);
  return {
    project,
    toolbox,
    call,
    output: async (command: string) => (await call(command)).results.output as string,
    async [Symbol.asyncDispose]() {
      await toolbox.close();
      project[Symbol.dispose]();
    },
  };
}

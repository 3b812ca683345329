import { COMMAND_KEYS } from "../../core/template/keys.ts";
import { quoteArgv } from "../../core/template/quote.ts";
import type { Backend } from "../backend.ts";
import { previewLaunch } from "../program.ts";
import { type CommandRequest, planCommand } from "./plan.ts";
import { type CommandSpec, compileCommandSection } from "./spec.ts";

export const command: Backend<typeof COMMAND_KEYS, CommandSpec, CommandRequest> = {
  name: "command",
  help: "Runs a program.",
  keys: COMMAND_KEYS,
  mode: "oneshot",
  runsOnHosts: true,
  compile: compileCommandSection,
  plan: planCommand,
  describe({ launch, template }, { redactor }) {
    const argv = launch.argv.map((entry) => redactor.text(entry));
    const note = template.form === "executor" ? " (custom executor)" : "";
    if (!launch.pipe) return { command: quoteArgv(argv) + note, argv };
    const pipe = launch.pipe.map((stage) => stage.map((entry) => redactor.text(entry)));
    return { command: [argv, ...pipe].map(quoteArgv).join(" | ") + note, argv, pipe };
  },
  preview: ({ launch, stdin }, { redactor }) => ({
    ...previewLaunch(launch, redactor),
    ...stdin !== undefined && { stdin: redactor.text(stdin) },
  }),
  load: () => import("./run.ts"),
};

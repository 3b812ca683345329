import type { Backend } from "../backend.ts";
import { previewLaunch } from "../program.ts";
import { SESSION_KEYS } from "./keys.ts";
import { planSession, type SessionRequest } from "./plan.ts";
import { compileSession, sessionCommands, type SessionSpec } from "./spec.ts";

const NO_CHILDREN = "[session.child_detection] is refused at each call; remove that table";

export const session: Backend<typeof SESSION_KEYS, SessionSpec, SessionRequest> = {
  name: "session",
  help: "Keeps a program open in a terminal.",
  keys: SESSION_KEYS,
  mode: "session",
  writesJson: true,
  compile: compileSession,
  commands: sessionCommands,
  plan: planSession,
  describe: ({ line }, { redactor }) => ({ command: redactor.text(line) }),
  preview: ({ launch }, { redactor }) => previewLaunch(launch, redactor),
  needs: ({ section }) => ({
    helpers: ["script"],
    fault: section.child_detection &&
      { check: "manifests", status: "problem", message: NO_CHILDREN },
  }),
  load: () => import("./run.ts"),
};

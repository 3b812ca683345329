import type { Backend, Compiled } from "../backend.ts";
import type { BackendRequest } from "../runner.ts";

const NO_HANDLER = "a callback tool runs only from the library, which must give it a handler";

export const callback: Backend<undefined, Compiled, BackendRequest> = {
  name: "callback",
  help: "Hands the validated arguments to a function of the program that imports toolclad.",
  keys: undefined,
  mode: "oneshot",
  startsNoProgram: true,
  writesJson: true,
  needsHandler: true,
  compile: () => ({}),
  plan: () => ({}),
  describe: (_, { operation }) => ({ command: `callback:${operation.name}` }),
  needs: () => ({ fault: { check: "manifests", status: "warning", message: NO_HANDLER } }),
  load: () => import("./run.ts"),
};

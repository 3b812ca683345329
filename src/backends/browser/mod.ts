import type { Backend } from "../backend.ts";
import { BROWSER_KEYS, type BrowserConfig } from "./keys.ts";
import { type BrowserRequest, planBrowser } from "./plan.ts";
import { installedBrowser } from "./program.ts";
import { browserCommands, type BrowserSpec, compileBrowser } from "./spec.ts";

export const browser: Backend<typeof BROWSER_KEYS, BrowserSpec, BrowserRequest, BrowserConfig> = {
  name: "browser",
  help: "Drives Chromium.",
  keys: BROWSER_KEYS,
  mode: "browser",
  network: "own_scope",
  writesJson: true,
  compile: compileBrowser,
  commands: browserCommands,
  plan: planBrowser,
  describe: (_, view) => ({
    command: `${view.operation.subCommand} ${JSON.stringify(view.args())}`,
  }),
  needs: (_, config, isInstalled) => ({
    program: config?.executable ?? installedBrowser(isInstalled),
  }),
  load: () => import("./run.ts"),
};

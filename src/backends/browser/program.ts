import { ToolCladError } from "../../core/errors.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"];

/** The name of an installed Chromium, for an operator who has chosen none. */
export function installedBrowser(isInstalled: (name: string) => boolean): string {
  const name = NAMES.find(isInstalled);
  if (name) return name;
  throw new ToolCladError(
    "program_not_found",
    `no browser was found (tried ${NAMES.join(", ")}); ` +
      "install Chromium, or set [browser] executable in toolclad.toml",
  );
}

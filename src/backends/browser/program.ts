import { ToolCladError } from "../../core/errors.ts";
import type { ProgramPlaces } from "../../process/launch.ts";
import { findProgram } from "../../process/program.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"];

/** The name of an installed Chromium, for an operator who has chosen none. */
export function installedBrowser(places: ProgramPlaces): string {
  const name = NAMES.find((name) => findProgram(name, places));
  if (name) return name;
  throw new ToolCladError(
    "program_not_found",
    `no browser was found (tried ${NAMES.join(", ")}); ` +
      "install Chromium, or set [browser] executable in toolclad.toml",
  );
}

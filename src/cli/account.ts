import { platform } from "../platform/mod.ts";

/** The person at this terminal, as far as the environment says. */
export function accountName(): string {
  const names = ["SUDO_USER", "USER", "LOGNAME", "USERNAME"].map((name) => platform.env(name));
  return names.find(Boolean) ?? `uid ${platform.uid() ?? "unknown"}`;
}

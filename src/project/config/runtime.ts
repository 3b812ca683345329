import { quoted } from "../../core/text.ts";
import { STRING, STRING_MAP, STRINGS, type TableOf } from "../../core/toml/key_spec.ts";
import type { Report } from "../../core/toml/source.ts";

export const RUNTIME_KEYS = {
  path: { ...STRINGS, help: "Absolute folders to add to the fixed PATH." },
  programs: { ...STRING_MAP, help: "The absolute file of a program, in place of the PATH's." },
  sandbox: { ...STRING, values: ["required", "optional"], help: "required confines every tool." },
  sandbox_read: { ...STRINGS, help: "Absolute paths that confined tools may also read." },
  sandbox_exempt: { ...STRINGS, help: "Tools that run unconfined though the sandbox is required." },
  network: {
    ...STRING,
    values: ["targets", "open"],
    help: "targets holds every confined tool that has the network to its validated targets.",
  },
  homes: { ...STRING_MAP, help: "For a tool that asks for a lasting home, its folder." },
} as const;

export function checkRuntime(runtime: TableOf<typeof RUNTIME_KEYS>, report: Report): void {
  for (const key of ["path", "programs", "sandbox_read"] as const) {
    for (const path of Object.values<string>(runtime[key] ?? [])) {
      if (/^\/[^:]*$|^[A-Za-z]:[\\/]/.test(path)) continue;
      const message = `${quoted(path)} in runtime.${key} is not one absolute path`;
      report(["runtime", key], message, "start it with /");
    }
  }
  for (const [tool, path] of Object.entries(runtime.homes ?? {})) {
    if (path !== "" && !path.startsWith("~")) continue;
    const message = `${quoted(path)} in runtime.homes is not a folder's path`;
    report(["runtime", "homes", tool], message, "write it in full, or from toolclad.toml's folder");
  }
}

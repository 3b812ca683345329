import type { Command } from "./command.ts";

interface Entry {
  readonly summary: string;
  load(): Promise<{ default: Command }>;
}

/** The subcommands, in the order that help lists them. Only the one that is used is loaded. */
export const COMMANDS: Readonly<Record<string, Entry>> = {
  run: {
    summary: "Run a tool and print its envelope",
    load: () => import("./run.ts"),
  },
  test: {
    summary: "Show what a call would do, without running it",
    load: () => import("./test.ts"),
  },
  validate: {
    summary: "Check manifests",
    load: () => import("./validate.ts"),
  },
  list: {
    summary: "List the tools in a folder",
    load: () => import("./list.ts"),
  },
  hosts: {
    summary: "List other machines, and what may run on each",
    load: () => import("./hosts.ts"),
  },
  schema: {
    summary: "Print a tool's schema",
    load: () => import("./schema.ts"),
  },
  serve: {
    summary: "Serve a folder of tools over MCP",
    load: () => import("./serve.ts"),
  },
  session: {
    summary: "Drive a terminal or browser tool by hand",
    load: () => import("./session.ts"),
  },
  init: {
    summary: "Set up a project, or scaffold a manifest",
    load: () => import("./init.ts"),
  },
  add: {
    summary: "Copy tools from the catalogue",
    load: () => import("./add.ts"),
  },
  import: {
    summary: "Import an OpenAPI file, an MCP server or a list of hosts",
    load: () => import("./import.ts"),
  },
  migrate: {
    summary: "Bring old manifests up to date",
    load: () => import("./migrate.ts"),
  },
  doctor: {
    summary: "Check that this host can run the project's tools",
    load: () => import("./doctor.ts"),
  },
  policy: {
    summary: "Generate and check Cedar policies",
    load: () => import("./policy.ts"),
  },
  approvals: {
    summary: "List, grant and deny waiting calls",
    load: () => import("./approvals.ts"),
  },
  token: {
    summary: "Add, list and remove the tokens of a server's callers",
    load: () => import("./token.ts"),
  },
  evidence: {
    summary: "Read, verify, prune and export the ledger",
    load: () => import("./evidence.ts"),
  },
  keygen: {
    summary: "Make a signing key",
    load: () => import("./keygen.ts"),
  },
  sign: {
    summary: "Sign a manifest or a folder",
    load: () => import("./sign.ts"),
  },
  verify: {
    summary: "Check a signature",
    load: () => import("./verify.ts"),
  },
  completions: {
    summary: "Print a script that completes commands in a shell",
    load: async () => ({ default: (await import("./completions.ts")).completions(COMMANDS) }),
  },
};

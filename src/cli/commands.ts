import type { Command } from "./command.ts";

interface Entry {
  readonly summary: string;
  load(): Promise<{ default: Command }>;
}

type Entries = Readonly<Record<string, Entry>>;

/** The subcommands by the job that they are for, as help lists them. */
export const JOBS: Readonly<Record<string, Entries>> = {
  "Set up a project": {
    init: {
      summary: "Start a project in this folder, or draft a manifest",
      load: () => import("./init.ts"),
    },
    add: {
      summary: "List the ready-made tools, or copy some into the project",
      load: () => import("./add.ts"),
    },
    import: {
      summary: "Import an OpenAPI file, an MCP server or a list of hosts",
      load: () => import("./import.ts"),
    },
    validate: {
      summary: "Check manifests, the files that describe tools",
      load: () => import("./validate.ts"),
    },
    migrate: {
      summary: "Bring old manifests up to date",
      load: () => import("./migrate.ts"),
    },
    doctor: {
      summary: "Check that this host can run the project's tools",
      load: () => import("./doctor.ts"),
    },
    completions: {
      summary: "Print a script that completes commands in a shell",
      load: async () => ({ default: (await import("./completions.ts")).completions(COMMANDS) }),
    },
  },
  "Run tools": {
    run: {
      summary: "Run a tool and print its result",
      load: () => import("./run.ts"),
    },
    test: {
      summary: "Show what a call would do, or run a tool's test cases",
      load: () => import("./test.ts"),
    },
    session: {
      summary: "Drive a terminal or browser tool by hand",
      load: () => import("./session.ts"),
    },
    list: {
      summary: "List the tools in a folder",
      load: () => import("./list.ts"),
    },
    hosts: {
      summary: "List other machines, and what may run on each",
      load: () => import("./hosts.ts"),
    },
  },
  "Connect agents": {
    serve: {
      summary: "Serve a folder of tools over MCP",
      load: () => import("./serve.ts"),
    },
    token: {
      summary: "Add, list and remove the tokens of a server's callers",
      load: () => import("./token.ts"),
    },
    schema: {
      summary: "Print a tool's schema",
      load: () => import("./schema.ts"),
    },
  },
  "Control and audit": {
    policy: {
      summary: "Generate and check Cedar policies",
      load: () => import("./policy.ts"),
    },
    approvals: {
      summary: "List, grant and deny waiting calls",
      load: () => import("./approvals.ts"),
    },
    evidence: {
      summary: "Read, verify, prune and export the record of calls",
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
  },
};

/** Every subcommand. Only the one that is used is loaded. */
export const COMMANDS: Entries = Object.assign({}, ...Object.values(JOBS));

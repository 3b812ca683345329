/** The one table of a manifest's keys. Checking, defaults and the editor schema derive from it. */
import { LIMITS } from "../core/limits.ts";
import {
  EXTENSION,
  flag,
  integer,
  type KeySpec,
  listOf,
  mapOf,
  oneOf,
  REQUIRED,
  SCALAR,
  STRING,
  table,
  text,
} from "../core/toml/key_spec.ts";
import { ARGS } from "../core/args/keys.ts";

/** From least to most. */
export const RISK_TIERS = ["low", "medium", "high", "critical"] as const;
const FORMATS = ["text", "json", "jsonl", "csv", "xml"];
const EXTRACT_MODES = ["accessibility_tree", "html", "text"];
const MOST_OUTPUT = 1024 ** 3;
/** The cap on output where a manifest sets none. */
export const DEFAULT_MAX_BYTES = 8 * 1024 * 1024;

const seconds = (help: string, fallback: number): KeySpec =>
  integer(help, { min: 1, max: LIMITS.seconds, default: fallback });
const limit = (help: string): KeySpec => integer(help, { min: 1 });
const statuses = (help: string): KeySpec => listOf({ kind: "integer", min: 100, max: 599 }, help);

const RISK_TIER = oneOf(RISK_TIERS, "high and critical need approval.", { default: "low" });
const CWD = text("The root that the program runs in.", EXTENSION);
const ENV = mapOf(STRING, "Variables for the program: literals and {_secret:name}.", EXTENSION);

const TOOL = table("What the tool is, and how it is governed.", {
  name: text("The tool's name.", { ...REQUIRED, rule: "missing [tool] section or tool.name" }),
  version: text("The manifest's own version."),
  binary: text("The program that the tool runs."),
  description: text("What a model is told about the tool."),
  timeout_seconds: seconds("The deadline of a call.", 60),
  risk_tier: RISK_TIER,
  human_approval: flag("Whether every call needs approval.", { default: false }),
  dispatch: oneOf(["exec", "callback"], "callback only validates; your code does the work.", {
    default: "exec",
    rule: "invalid dispatch",
  }),
  mode: oneOf(["oneshot", "session", "browser"], "Advisory; derived from the backend.", {
    rule: "invalid tool.mode",
  }),
  network_egress: flag("Declares that the tool reaches the network."),
  allow_interpreter: flag("Lets the program be a shell, an interpreter or a launcher."),
  read_only: flag("The tool changes nothing.", EXTENSION),
  destructive: flag("The tool may delete or overwrite.", EXTENSION),
  idempotent: flag("Repeating a call has no further effect.", EXTENSION),
  inspects_host: flag("The tool reports on the host, so it is refused in a sandbox.", EXTENSION),
  cedar: table("The tool's names in Cedar policies.", {
    resource: text("The resource type, such as Tool::Whois.", REQUIRED),
    action: text("The action's name.", REQUIRED),
  }),
  evidence: table("How output is stored.", {
    output_dir: text("A folder in the evidence root; may use {evidence_dir} and {scan_id}."),
    capture: flag("Whether output is stored.", { default: true }),
    hash: oneOf(["sha256"], "The hash of the output.", { default: "sha256" }),
    screenshots: flag("Has no effect: a screenshot is stored like any output."),
  }),
  limits: table("Resource limits for the program.", {
    nproc: limit("Processes of the user."),
    nofile: limit("Open files."),
    fsize_bytes: limit("The size of a file that it writes."),
    address_space_bytes: limit("Virtual memory."),
    cpu_seconds: limit("Processor time."),
  }),
  sandbox: table("Always confines the tool, and says what it needs.", {
    read: listOf(STRING, "More roots that it may read."),
    write: listOf(STRING, "Roots that it may write."),
    network: flag("Whether it needs the network."),
  }, EXTENSION),
}, { ...REQUIRED, rule: "missing [tool] section or tool.name" });

const COMMAND = table("Runs a program.", {
  exec: listOf(STRING, "The argv: each item is one entry.", { nonEmpty: true }),
  template: text("Deprecated: a command line, split into exec at load."),
  executor: text("A script that gets its arguments as TOOLCLAD_ARG_* variables."),
  end_of_options: oneOf(["--"], "Puts -- before the first argument that is a whole token.", {
    rule: 'end_of_options must be exactly "--"',
  }),
  defaults: mapOf(SCALAR, "Values for placeholders that no argument fills."),
  mappings: mapOf(mapOf(STRING, "Flags by value."), "For each argument, what {_NAME_flags} gives."),
  conditionals: mapOf(
    table("Tokens that {_NAME} gives when a condition holds.", {
      when: text("Comparisons with == and !=, joined by and and or.", REQUIRED),
      template: text("The tokens.", REQUIRED),
    }),
    "Conditional tokens, by name.",
  ),
  cwd: CWD,
  stdin: text('The argument that is fed to the program, as "{name}".', EXTENSION),
  env: ENV,
  success_exit_codes: listOf(
    { kind: "integer", min: 0, max: 255 },
    "Exit codes that are success.",
    {
      nonEmpty: true,
      ...EXTENSION,
    },
  ),
});

const OUTPUT = table("How output is read.", {
  format: oneOf(FORMATS, "What the tool prints.", { default: "text" }),
  parser: oneOf(FORMATS.map((format) => `builtin:${format}`), "A parser in place of format's.", {
    rule: "custom output parsers are not supported by the reference runtimes",
  }),
  envelope: flag("false makes the generated output schema describe results alone.", {
    default: true,
  }),
  schema: { kind: "json", help: "A JSON Schema for results.", default: { type: "object" } },
  max_bytes: integer("The cap on stdout and on stderr.", {
    min: 1,
    max: MOST_OUTPUT,
    default: DEFAULT_MAX_BYTES,
  }),
  allow_bare_doctype: flag("Admits <!DOCTYPE name> with no subset or external id.", EXTENSION),
  xml_arrays: listOf(STRING, "Elements that are always lists.", EXTENSION),
  select: text("A JMESPath expression that reshapes the parsed output.", EXTENSION),
  csv: table("What cannot be guessed about CSV.", {
    delimiter: text("The character between cells."),
    header: {
      kind: "either",
      single: { kind: "boolean" },
      list: { kind: "list", items: STRING, nonEmpty: true },
      help: "false if there is no header row, or the names of the columns.",
    },
    quotes: flag("false if cells are never quoted, so that a quote is an ordinary character."),
    skip_lines: integer("Lines to skip before the header.", { min: 0 }),
  }, EXTENSION),
});

const HTTP = table("Sends one HTTP request.", {
  url: text("An absolute URL; placeholders may stand in its path and query.", REQUIRED),
  method: text("The method.", { default: "GET" }),
  headers: mapOf(STRING, "Request headers."),
  body_template: text("The body; values are JSON-escaped."),
  json: { kind: "json", help: 'A JSON body, where "{x}" keeps the type of x.', ...EXTENSION },
  query: mapOf(SCALAR, "Query parameters; those of absent arguments are left out.", EXTENSION),
  success_status: statuses("The statuses that are success, in place of 2xx."),
  error_status: statuses("Statuses that are never success."),
});

const MCP = table("Passes the call to an MCP server.", {
  server: text("A server's name in toolclad.toml.", REQUIRED),
  tool: text("That server's tool.", REQUIRED),
  field_map: mapOf(STRING, "The server's names for arguments."),
});

function lifetime(
  startup: number,
  idle: number,
  total: number,
  most: number,
): Record<string, KeySpec> {
  return {
    startup_timeout_seconds: seconds("How long it may take to start.", startup),
    idle_timeout_seconds: seconds("How long it may sit unused.", idle),
    session_timeout_seconds: seconds("How long it may live.", total),
    max_interactions: integer("How many commands it takes.", { min: 1, default: most }),
  };
}

const SUB_COMMAND_KEYS = {
  description: text("What a model is told about the command.", REQUIRED),
  risk_tier: RISK_TIER,
  human_approval: flag("Whether the command needs approval."),
  args: ARGS,
};

const SESSION = table("Keeps a program open in a terminal.", {
  startup_command: text("The command line that starts it.", REQUIRED),
  ready_pattern: text("An RE2 pattern for its prompt.", REQUIRED),
  sentinel_command: text("A line that makes it print {_sentinel}.", EXTENSION),
  cwd: CWD,
  env: ENV,
  ...lifetime(60, 300, 1800, 100),
  interaction: table("Bounds on each command.", {
    input_sanitize: listOf(
      { kind: "string", values: ["injection", "psql_meta", "msf_meta"] },
      "More checks on each line.",
    ),
    output_max_bytes: integer("The cap on a command's output.", {
      min: 1,
      max: MOST_OUTPUT,
      default: 1024 * 1024,
    }),
    output_wait_ms: integer("Paces the wait for the prompt.", {
      min: 1,
      max: LIMITS.seconds * 200,
      default: 2000,
    }),
  }, { default: {} }),
  commands: mapOf(
    table("One kind of line that may be sent.", {
      pattern: text("An RE2 pattern that the whole line must match.", REQUIRED),
      extract_target: flag("Checks the pattern's group named target against the scope."),
      ...SUB_COMMAND_KEYS,
    }),
    "The commands, by name.",
  ),
  child_detection: table("Loads, but such a session is never started.", {
    pattern: text("Output that announces a child session.", REQUIRED),
    type: text("Its kind.", REQUIRED),
    manifest: text("Its manifest.", REQUIRED),
  }),
});

const BROWSER = table("Drives Chromium.", {
  engine: text("The protocol.", { default: "cdp" }),
  headless: flag("Whether it runs without a window.", { default: true }),
  connect: oneOf(["launch", "live"], "live loads, but is never run.", { default: "launch" }),
  extract_mode: oneOf(EXTRACT_MODES, "How a page becomes text.", { default: "accessibility_tree" }),
  ...lifetime(10, 120, 600, 200),
  scope: table("The hosts that the browser may reach.", {
    allowed_domains: listOf(STRING, "Hosts, or *.domain for those beneath one."),
    blocked_domains: listOf(STRING, "Hosts that are refused even if allowed."),
    allow_external: flag("Admits public hosts that are not listed."),
  }),
  commands: mapOf(table("One command.", SUB_COMMAND_KEYS), "The commands that exist."),
  defaults: table("Defaults for commands.", {
    extract_mode: oneOf(EXTRACT_MODES, "How a page becomes text."),
  }),
  state: table("What is reported about the page.", {
    fields: listOf(STRING, "The facts that envelopes and policies get."),
  }),
});

export const MANIFEST_KEYS: KeySpec = table("A ToolClad manifest.", {
  tool: TOOL,
  args: { ...ARGS, default: {} },
  command: COMMAND,
  http: HTTP,
  mcp: MCP,
  session: SESSION,
  browser: BROWSER,
  output: OUTPUT,
});

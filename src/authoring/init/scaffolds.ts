/** A small, working manifest for each backend. */
import { tomlString } from "../toml_text.ts";

const COMMAND = `binary = "printf"
description = "Greet someone by name"
timeout_seconds = 30
risk_tier = "low"

[args.name]
type = "literal_text"
max_length = 100
default = "world"
description = "Who to greet"

[command]
# Each item is one argv entry. There is no shell, and a value is never split.
exec = ["printf", 'Hello, %s!\\n', "{name}"]

[output]
format = "text"
`;

const HTTP = `description = "Fetch one item by its number"
timeout_seconds = 30
risk_tier = "low"

[args.id]
type = "integer"
min = 1
required = true
description = "The item's number"

[http]
method = "GET"
# Placeholders may stand in the path and the query, never in the host.
url = "https://api.example.com/items/{id}"

[http.headers]
Accept = "application/json"
# This would send the value of TOOLCLAD_SECRET_API_TOKEN, and redact it everywhere:
# Authorization = "Bearer {_secret:api_token}"

[output]
format = "json"
`;

const MCP = `description = "Search the notes"
timeout_seconds = 30
risk_tier = "low"

[args.query]
type = "literal_text"
max_length = 200
required = true
description = "The words to look for"

[mcp]
# Until toolclad.toml declares [mcp.servers.notes], a call only shows what would be sent.
server = "notes"
tool = "search"

[output]
format = "text"
`;

const SESSION = `binary = "sqlite3"
description = "An SQLite database in memory, which stays open between calls"
timeout_seconds = 30
risk_tier = "low"

[session]
startup_command = "sqlite3 -safe -init /dev/null :memory:"
ready_pattern = '^sqlite> $'
sentinel_command = ".print {_sentinel}"

# Only a line that matches one of the commands as a whole is sent.
[session.commands.select]
description = "Run one SELECT on one line, ending in its only semicolon"
pattern = '(?i:SELECT) [^;]+;'

[output]
format = "json"
`;

const BROWSER = `description = "A web browser that reaches only example.com"
timeout_seconds = 30
risk_tier = "low"

[browser.scope]
allowed_domains = ["example.com", "*.example.com"]

# Only the commands that are declared exist.
[browser.commands.navigate]
description = "Open an address"

[browser.commands.snapshot]
description = "Describe the page, with an address for each element"

[browser.commands.click]
description = "Click a link or a button"
risk_tier = "medium"

[output]
format = "json"
`;

const BODIES = { command: COMMAND, http: HTTP, mcp: MCP, session: SESSION, browser: BROWSER };

export type Backend = keyof typeof BODIES;
export const BACKENDS = Object.keys(BODIES) as readonly Backend[];

export function scaffold(name: string, backend: Backend): string {
  return `[tool]\nname = ${tomlString(name)}\nversion = "0.1.0"\n${BODIES[backend]}`;
}

import { platform } from "../platform/mod.ts";
import { resolve } from "../platform/path.ts";
import { discoverProject } from "../project/discover.ts";
import { authority, parseAddress, publicUrl } from "../server/transport/address.ts";
import {
  CLIENT_NAMES,
  type ClientName,
  configText,
  httpConfig,
  stdioConfig,
} from "../server/transport/client_config.ts";
import { choice } from "./choice.ts";
import { type Command, EXIT, type Input, usageError } from "./command.ts";
import { hangUp } from "./hang_up.ts";
import { openCliToolbox } from "./operator.ts";
import { allowedHosts, SERVE_FLAGS, serveSettings } from "./serve_flags.ts";

/** A client does not hand its environment on, and without these other rules would apply. */
const PATH_VARIABLES = [
  "TOOLCLAD_CONFIG_FILE",
  "TOOLCLAD_SCOPE_FILE",
  "TOOLCLAD_SECRETS_FILE",
  "TOOLCLAD_CA_FILE",
  "TOOLCLAD_EVIDENCE_DIR",
];

/** A flag's value as it must be written for a program that starts in another folder. */
function portable(flag: string, value: string): string {
  if (flag === "policies") return resolve(value);
  return flag === "root" ? value.replace(/=([^]*)/, (_, dir) => `=${resolve(dir)}`) : value;
}

async function clientConfig(client: ClientName, input: Input, dir: string): Promise<object> {
  const http = input.text("http");
  if (http !== undefined) {
    const { hostname, port } = parseAddress(http);
    const named = publicUrl(discoverProject(dir).config.serve?.url)?.href.replace(/\/$/, "");
    if (named) return httpConfig(client, `${named}/mcp`, !input.has("no-auth"));
    if (port === 0) throw usageError("--print-config needs a fixed port");
    const bound = hostname === "0.0.0.0" || hostname === "::" ? "localhost" : authority(hostname);
    const url = `${input.has("tls-cert") ? "https" : "http"}://${
      allowedHosts(input)[0] ?? bound
    }:${port}/mcp`;
    return httpConfig(client, url, !input.has("no-auth"));
  }
  // A mistake is easier to read here than in a client's log.
  serveSettings(input);
  await (await openCliToolbox(input, { dir })).close();
  const flags = Object.entries(SERVE_FLAGS).flatMap(([flag, { value }]) => {
    if (flag === "print-config" || !input.has(flag)) return [];
    if (value === undefined) return [`--${flag}`];
    return input.all(flag).map((given) => `--${flag}=${portable(flag, given)}`);
  });
  const paths = PATH_VARIABLES.flatMap((name) => {
    const path = platform.env(name);
    return path ? [[name, resolve(path)]] : [];
  });
  const env = paths.length > 0 ? Object.fromEntries(paths) : undefined;
  return stdioConfig(client, [...platform.selfCommand(), "serve", dir, ...flags], env);
}

const command: Command = {
  usage: ["serve [DIR] [options]"],
  description: "Serves the tools in DIR (./tools by default) over MCP, on stdio or HTTP.",
  flags: SERVE_FLAGS,
  examples: [
    "toolclad serve --print-config claude",
    "toolclad serve ./tools --watch --except 'msf*'",
    "toolclad serve --http 8080 --token-file tokens.toml --approvals queue",
  ],
  async run(input) {
    if (input.positionals.length + input.rest.length > 1) {
      throw usageError("serve takes one folder");
    }
    const dir = resolve(input.positionals[0] ?? input.rest[0] ?? "tools");
    const client = choice(input, "print-config", CLIENT_NAMES);
    if (client) {
      platform.writeStdout(configText(client, await clientConfig(client, input, dir)));
      return EXIT.ok;
    }
    const settings = serveSettings(input);
    await platform.keepMemorySmall?.();
    const [{ serve }, toolbox] = await Promise.all([
      import("../server/serve.ts"),
      openCliToolbox(input, {
        dir,
        ledger: true,
        secretFiles: [...input.all("token-file"), ...input.all("tls-key")],
      }),
    ]);
    // Without its key the ledger would refuse every call, which is better learned at the start.
    const signingKey = toolbox.project().config.evidence?.signing_key;
    if (signingKey) await (await import("../evidence/signatures.ts")).loadSigner(signingKey);
    await serve(toolbox, settings, input.signal, (reload) => hangUp.handler = reload);
    return EXIT.ok;
  },
};

export default command;

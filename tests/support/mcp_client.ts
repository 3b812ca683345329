/** The official MCP clients, connected to the toolclad under test. Declare each with `await using`. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cliEnv, startCli, TOOLCLAD } from "./cli.ts";
import { eventually, type TempProject } from "./project.ts";

/** The current client on either revision of the protocol, and the older SDK's client. */
export const CLIENTS = ["2026", "2025", "sdk1"] as const;
export const TOKEN = "a-token-for-tests-0123456789";
/** Answers for `onElicit`. */
export const APPROVE = () => ({ action: "accept", content: { approve: true } });
export const DECLINE = () => ({ action: "decline" });

type Options = {
  client?: typeof CLIENTS[number];
  /** Answers approval prompts. Without it the client declares no elicitation. */
  onElicit?: (params: { message: string }) => unknown;
  env?: Record<string, string>;
  /** `null` sends none. */
  token?: string | null;
  /** A command that starts a stdio server for us, such as `nsenter`. */
  launcher?: string[];
};

const PATIENCE = { timeout: 120_000 };

async function olderSdk() {
  const [client, stdio, http, types] = await Promise.all([
    import("@modelcontextprotocol/sdk/client/index.js"),
    import("@modelcontextprotocol/sdk/client/stdio.js"),
    import("@modelcontextprotocol/sdk/client/streamableHttp.js"),
    import("@modelcontextprotocol/sdk/types.js"),
  ]);
  return {
    Client: client.Client,
    Stdio: stdio.StdioClientTransport,
    Http: http.StreamableHTTPClientTransport,
    elicit: types.ElicitRequestSchema,
  };
}

function sdkFor({ client }: Options) {
  if (client === "sdk1") return olderSdk();
  // A subclass negotiates in place; the base class would start a second server just to ask.
  const Stdio = class extends StdioClientTransport {};
  return { Client, Stdio, Http: StreamableHTTPClientTransport, elicit: "elicitation/create" };
}

/** Collects a server's stderr. */
function logReader() {
  const decoder = new TextDecoder();
  let text = "";
  return {
    add: (chunk: Uint8Array) => void (text += decoder.decode(chunk, { stream: true })),
    stderr: () => text,
    /** The log lines so far, or those of one event. Throws on a line that is not JSON. */
    logs: (event?: string) =>
      text.split("\n").slice(0, -1).map((line) => {
        if (!line.startsWith("{")) throw new Error(`stderr is not JSON lines:\n${text}`);
        return JSON.parse(line);
      }).filter((entry) => event === undefined || entry.event === event),
  };
}

async function connect(sdk, transport, options: Options) {
  const prompts: string[] = [];
  let listChanges = 0;
  const client = new sdk.Client({ name: "toolclad-tests", version: "1" }, {
    capabilities: options.onElicit ? { elicitation: {} } : {},
    listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => listChanges++ } },
    ...((options.client ?? "2026") === "2026" && { versionNegotiation: { mode: "auto" } }),
  });
  if (options.onElicit) {
    client.setRequestHandler(sdk.elicit, ({ params }) => {
      prompts.push(params.message);
      return options.onElicit!(params);
    });
  }
  await client.connect(transport, PATIENCE);
  const tools = async () => (await client.listTools()).tools;
  // Once it has the list, a client holds each result against the tool's output schema.
  await tools();

  /** The result, with its first text as `text` and its structured content as `data`. */
  const call = async (name: string, args?: unknown, extra = {}) => {
    const params = { name, ...(args !== undefined && { arguments: args }) };
    const result = options.client === "sdk1"
      ? await client.callTool(params, undefined, { ...PATIENCE, ...extra })
      : await client.callTool(params, { ...PATIENCE, ...extra });
    return { ...result, text: result.content[0]?.text, data: result.structuredContent };
  };
  /** Follows a result that is a job to its end. */
  const finish = async (result) => {
    while (result.data?.job_handle) {
      result = await call("toolclad_wait_job", { job_handle: result.data.job_handle });
    }
    return result;
  };
  return {
    client,
    tools,
    call,
    finish,
    /** The approval prompts that were shown. */
    prompts,
    listChanges: () => listChanges,
    [Symbol.asyncDispose]: () => client.close(),
  };
}

/** Runs `toolclad serve ARGS` in the project's folder and connects over stdio. */
export async function connectStdio(
  project: TempProject,
  args: string[] = [],
  options: Options = {},
) {
  const sdk = await sdkFor(options);
  const [command, ...before] = [...options.launcher ?? [], ...TOOLCLAD];
  const transport = new sdk.Stdio({
    command,
    args: [...before, "serve", ...args],
    cwd: project.dir,
    env: cliEnv(project, options.env),
    stderr: "pipe",
  });
  const { add, ...log } = logReader();
  transport.stderr.on("data", add);
  const session = await connect(sdk, transport, options).catch((cause) => {
    throw new Error(`could not connect:\n${log.stderr()}`, { cause });
  });
  return { ...session, ...log, pid: transport.pid as number };
}

/** Runs `toolclad serve --http 0 ARGS`, with `TOKEN` unless the arguments settle who may call. */
export async function startHttp(project: TempProject, args: string[] = [], options: Options = {}) {
  const ownAuth = args.includes("--token-file") || args.includes("--no-auth");
  const env = { ...(!ownAuth && { TOOLCLAD_SERVE_TOKEN: TOKEN }), ...options.env };
  const child = startCli(project, ["serve", "--http", "0", ...args], { env });
  const { add, ...log } = logReader();
  let ended = false;
  const exited = Promise.all([
    child.status,
    child.stderr.pipeTo(new WritableStream({ write: add })),
    child.stdout.cancel(),
    child.stdin.close(),
  ]).then(([status]) => (ended = true, status));
  await eventually(() => ended || log.stderr().includes('"event":"ready"'), "the server to start");
  if (ended) throw new Error(`the server did not start:\n${log.stderr()}`);
  /** Sends SIGTERM and gives the exit status. */
  const stop = () => {
    try {
      child.kill("SIGTERM");
    } catch { /* It has ended already. */ }
    return exited;
  };
  const url: string = log.logs("ready")[0].url;
  return { ...log, url, pid: child.pid, stop, [Symbol.asyncDispose]: stop };
}

/** Connects over streamable HTTP. */
export async function connectHttp(url: string, options: Options = {}) {
  const sdk = await sdkFor(options);
  const token = options.token === undefined ? TOKEN : options.token;
  const headers = token === null ? {} : { authorization: `Bearer ${token}` };
  // Once Deno has collected a `Response`, aborting its request no longer hangs up.
  const responses: Promise<Response>[] = [];
  const keeping = (input, init) => responses[responses.push(fetch(input, init)) - 1];
  const transport = new sdk.Http(new URL(url), { requestInit: { headers }, fetch: keeping });
  return connect(sdk, transport, options);
}

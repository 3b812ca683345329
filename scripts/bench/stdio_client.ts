/** The least that an MCP client can be, so that its own cost does not flatter a ratio. */
import { command, type Project } from "./workspace.ts";

export interface Result {
  readonly isError?: boolean;
  readonly content?: { readonly text: string }[];
  readonly tools?: unknown[];
  readonly nextCursor?: string;
}

export interface StdioClient {
  readonly pid: number;
  request(method: string, params?: object): Promise<Result>;
  /** The text of a call's answer. Throws if the call failed. */
  call(name: string, args?: object): Promise<string>;
  close(): Promise<void>;
}

/** Starts a server, and resolves once it has answered `initialize`. */
export async function connect(project: Project, argv: string[]): Promise<StdioClient> {
  const child = command(project, argv, { stdin: "piped", stdout: "piped", stderr: "piped" })
    .spawn();
  const input = child.stdin.getWriter();
  const log = new Response(child.stderr).text();
  const waiting = new Map<number, (answer: { result?: Result; error?: unknown }) => void>();
  let lastId = 0;

  async function readAnswers(): Promise<void> {
    let rest = "";
    const decoder = new TextDecoder();
    for await (const chunk of child.stdout) {
      const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
      rest = lines.pop()!;
      for (const answer of lines.map((line) => JSON.parse(line))) {
        waiting.get(answer.id)?.(answer);
        waiting.delete(answer.id);
      }
    }
    const error = `the server ended: ${(await log).slice(-1000)}`;
    for (const settle of waiting.values()) settle({ error });
  }

  const send = (message: object): Promise<void> =>
    input.write(new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`));
  const request: StdioClient["request"] = (method, params = {}) =>
    new Promise((resolve, reject) => {
      waiting.set(
        ++lastId,
        ({ result, error }) => result ? resolve(result) : reject(new Error(JSON.stringify(error))),
      );
      send({ id: lastId, method, params }).catch(reject);
    });

  const read = readAnswers();
  const clientInfo = { name: "bench", version: "1" };
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  await send({ method: "notifications/initialized" });
  return {
    pid: child.pid,
    request,
    async call(name, args = {}) {
      const { isError, content } = await request("tools/call", { name, arguments: args });
      if (isError) throw new Error(content?.[0]?.text.slice(0, 1000));
      return content![0]!.text;
    },
    async close() {
      await Promise.all([input.close().catch(() => {}), read, child.status]);
    },
  };
}

/** An MCP server that misbehaves on request. Run as a program, it speaks over stdio. */

const text = (value: unknown) => ({ type: "text", text: String(value) });
const IMAGE = { type: "image", mimeType: "image/png", data: "AAAA" };

/** Answers one message through `send`, which takes JSON text. */
export function respond({ id, method, params }, send: (json: string) => void) {
  const emit = (message: object) => send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const answer = (result: object) => emit({ id, result });
  if (id === undefined) return;
  if (method === "initialize") {
    const serverInfo = { name: "scripted", version: "1" };
    const { protocolVersion } = params;
    return answer({ protocolVersion, capabilities: { tools: {} }, serverInfo });
  }
  if (method === "tools/list") {
    const tools = [{ name: params?.cursor ?? "first", inputSchema: { type: "object" } }];
    return answer({ tools, ...(!params?.cursor && { nextCursor: "second" }) });
  }
  if (method !== "tools/call") return answer({});
  switch (params.arguments.act) {
    case "echo":
      return answer({ content: [text("ignored")], structuredContent: params.arguments });
    case "pid":
      return answer({ content: [text(Deno.pid)] });
    case "env":
      return answer({ content: [text(Deno.env.get("TOKEN"))] });
    case "csv":
      return answer({ content: [text("a,b"), IMAGE, text("1,2")] });
    case "image":
      return answer({ content: [IMAGE] });
    case "long":
      return answer({ content: [text("€".repeat(100_000))] });
    case "big":
      return send(
        `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":{"n":9007199254740993}}}`,
      );
    case "twice":
      return send(
        `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":{"id":1,"id":2}}}`,
      );
    case "nothing":
      return answer({ content: [] });
    case "replaced":
      return answer({ content: [text("caf\ufffd")] });
    case "fail":
      return answer({ content: [text("no such row")], isError: true });
    case "reject":
      return emit({ id, error: { code: -32602, message: "bad act", data: { try: "echo" } } });
    case "hang": {
      const progress = { progressToken: params._meta?.progressToken, progress: 1, total: 2 };
      return emit({ method: "notifications/progress", params: progress });
    }
    case "freeze":
      return Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    case "die":
      console.error("out of cheese");
      Deno.exit(9);
  }
}

if (import.meta.main) {
  console.log("a banner that is not JSON");
  let open = "";
  for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    const lines = (open + chunk).split("\n");
    open = lines.pop()!;
    for (const line of lines) {
      Deno.writeTextFileSync(Deno.args[0], `${line}\n`, { append: true });
      respond(JSON.parse(line), console.log);
    }
  }
}

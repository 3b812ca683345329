type Handler = (request: Request) => Response | Promise<Response>;

/** An HTTP server on loopback that records its requests. Declare it with `await using`. */
export function mockServer(handler: Handler = () => new Response("ok")) {
  const requests: { method: string; url: string; headers: Headers; body: string }[] = [];
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal },
    async (request) => {
      const { method, headers } = request;
      const url = request.url.replace(/^http:\/\/[^/]*/, "");
      requests.push({
        method,
        url,
        headers: new Headers(headers),
        body: await request.clone().text(),
      });
      return handler(request);
    },
  );
  return {
    port: server.addr.port,
    origin: `http://127.0.0.1:${server.addr.port}`,
    requests,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}

/** A loopback port that was free a moment ago. */
export function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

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

/**
 * A free loopback port that no other test will take. It is below those that the system hands out,
 * and this process claims it by holding the odd port above it until it ends.
 */
export function freePort() {
  while (true) {
    const port = 20_000 + 2 * Math.floor(Math.random() * 5000);
    try {
      Deno.listen({ hostname: "127.0.0.1", port: port + 1 });
      Deno.listen({ hostname: "127.0.0.1", port }).close();
      return port;
    } catch (error) {
      if (!(error instanceof Deno.errors.AddrInUse)) throw error;
    }
  }
}

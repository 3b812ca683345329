/** Loopback servers for the tests of proxies and private CAs. */
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { tempProject } from "../support/project.ts";

async function listening(server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    origin: `http://${host}`,
    async [Symbol.asyncDispose]() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Answers anything with these bytes, then hangs up. */
export function rawServer(reply: string) {
  return listening(createTcpServer((socket) => socket.once("data", () => socket.end(reply))));
}

/** A proxy that answers plain requests itself, and tunnels only to `tunnelPort` on loopback. */
export async function proxyServer(tunnelPort?: number) {
  const requests: string[] = [];
  const record = ({ method, url, headers }) =>
    requests.push(`${method} ${url} ${headers["proxy-authorization"] ?? ""}`.trim());
  const server = createServer((request, response) => {
    record(request);
    response.end("from the proxy");
  });
  server.on("connect", (request, socket) => {
    record(request);
    if (!tunnelPort) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const far = connect(tunnelPort, "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(far).pipe(socket);
    });
    far.on("error", () => {});
    socket.on("close", () => far.destroy());
  });
  return { ...await listening(server), requests };
}

/** An HTTPS server whose certificate, for `localhost` alone, comes from a new CA. Needs openssl. */
export function privateServer() {
  const project = tempProject();
  const openssl = (line: string) => {
    const common = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
    const args = `${common} ${line}`.split(" ");
    const { success, stderr } = new Deno.Command("openssl", { args, cwd: project.dir })
      .outputSync();
    if (!success) throw new Error(new TextDecoder().decode(stderr));
  };
  openssl("-subj /CN=test-ca -keyout ca.key -out ca.pem");
  openssl(
    "-subj /CN=localhost -keyout key -out cert -CA ca.pem -CAkey ca.key " +
      "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
  );
  const [key, cert] = ["key", "cert"].map((name) => Deno.readTextFileSync(project.path(name)));
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, key, cert, onListen() {} },
    () => new Response("private"),
  );
  return {
    port: server.addr.port,
    origin: `https://localhost:${server.addr.port}`,
    caFile: project.path("ca.pem"),
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      project[Symbol.dispose]();
    },
  };
}

/** Tiny servers on loopback. Declare each with `await using`. */
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import { prepare } from "../bench.ts";

const RECORDS = { 1: [192, 0, 2, 7], 16: [5, ...new TextEncoder().encode("hello")] };

/** Answers A and TXT questions about any name, and others with no record. */
export async function dnsServer({ flags = 0x8580, records = RECORDS, host = "127.0.0.1" } = {}) {
  const socket = createSocket(host.includes(":") ? "udp6" : "udp4", (query, { port, address }) => {
    const end = query.indexOf(0, 12) + 5;
    const type = query[end - 3];
    const data = records[type];
    const header = [
      query[0],
      query[1],
      flags >> 8,
      flags & 0xff,
      0,
      1,
      0,
      data ? 1 : 0,
      0,
      0,
      0,
      0,
    ];
    const answer = data ? [0xc0, 12, 0, type, 0, 1, 0, 0, 0, 60, 0, data.length, ...data] : [];
    socket.send(new Uint8Array([...header, ...query.subarray(12, end), ...answer]), port, address);
  });
  await once(socket.bind(0, host), "listening");
  return {
    port: socket.address().port,
    [Symbol.asyncDispose]: () => new Promise<void>((done) => socket.close(done)),
  };
}

/** Answers the first thing that it is sent, as a whois server does, and counts connections. */
export async function tcpServer(
  answer: (question: string) => string = () => "",
  host = "127.0.0.1",
) {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.on("error", () => {}).once("data", (data) => socket.end(answer(String(data).trim())));
  });
  await once(server.listen(0, host), "listening");
  return {
    port: server.address().port as number,
    connections: () => connections,
    [Symbol.asyncDispose]: () => new Promise<void>((done) => server.close(() => done())),
  };
}

/** A new self-signed certificate for `name`, which is kept in `dir` as `cert` and `key`. */
export function makeCertificate(dir: string, name: string, hostname = "127.0.0.1") {
  prepare(dir, [
    ...["openssl", "req", "-x509", "-nodes", "-days", "1", "-subj", `/CN=${name}`],
    ...["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", "key", "-out", "cert"],
    ...["-addext", `subjectAltName=DNS:${name},IP:${hostname}`],
  ]);
  const [cert, key] = ["cert", "key"].map((file) => Deno.readTextFileSync(`${dir}/${file}`));
  return { cert, key };
}

/** Serves TLS with such a certificate. */
export function tlsServer(dir: string, name: string, hostname = "127.0.0.1") {
  const options = { hostname, port: 0, ...makeCertificate(dir, name, hostname), onListen() {} };
  const server = Deno.serve(options, () => new Response("ok"));
  return { port: server.addr.port, [Symbol.asyncDispose]: () => server.shutdown() };
}

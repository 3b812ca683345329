/**
 * The servers of one test host, on the addresses given. Ports 80 and 81 answer TCP with an HTTP
 * reply and UDP with a datagram, each naming the address and port. Port 82 counts bytes until the
 * client has finished, ports 53 and 5353 are DNS, and 5432 and 5433 lead to the lab's PostgreSQL.
 */
import { createSocket } from "node:dgram";
import { appendFileSync } from "node:fs";
import { connect, createServer } from "node:net";

const [dir, ...addresses] = Deno.args;
const ignore = () => {};

/** Every name has the address 10.9.0.1, but one that starts with "changing" has it only once. */
const seen = new Set<string>();
function dnsReply(query: Uint8Array) {
  const end = query.indexOf(0, 12);
  const name = String.fromCharCode(...query.subarray(13, end)).replace(/[^\w-]/g, ".");
  appendFileSync(`${dir}/asked`, `${name}\n`);
  const isAddress = query[end + 2] === 1 && !name.startsWith("unknown");
  const last = name.startsWith("changing") && seen.has(name) ? 2 : 1;
  if (isAddress) seen.add(name);
  const record = isAddress ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, 10, 9, 0, last] : [];
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(isAddress), 0, 0, 0, 0];
  return Uint8Array.from([...header, ...query.subarray(12, end + 5), ...record]);
}

const listening: Promise<void>[] = [];
for (const host of addresses) {
  const tcp = (port: number, serve) =>
    listening.push(
      new Promise((done) =>
        createServer({ allowHalfOpen: true }, (client) => serve(client.on("error", ignore)))
          .listen(port, host, done)
      ),
    );
  const udp = (port: number, reply) => {
    const socket = createSocket(host.includes(":") ? "udp6" : "udp4", (message, from) => {
      socket.send(reply(message), from.port, from.address, ignore);
    });
    listening.push(new Promise((done) => socket.bind(port, host, done)));
  };
  for (const port of [80, 81]) {
    const reply = `HTTP/1.0 200 OK\r\n\r\n${host} ${port}`;
    tcp(port, (client) => client.once("data", () => client.end(reply)));
    udp(port, () => `${host} ${port}`);
  }
  tcp(82, (client) => {
    let count = 0;
    client.on("data", (chunk) => count += chunk.length).on("end", () => client.end(`${count}`));
  });
  for (const port of [5432, 5433]) {
    tcp(port, (client) => client.pipe(connect(`${dir}/postgres`).on("error", ignore)).pipe(client));
  }
  udp(5353, dnsReply);
  udp(53, dnsReply);
}
await Promise.all(listening);
console.log("ready");
for await (const _ of Deno.stdin.readable);
Deno.exit();

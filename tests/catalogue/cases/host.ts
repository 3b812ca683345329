import assert from "node:assert/strict";
import { type Bench, type Group, openBench } from "../bench.ts";

/** In the sandbox such a tool must be refused, rather than describe the sandbox. */
export function onHost(cases: Record<string, (bench: Bench) => Promise<void>>) {
  return Object.fromEntries(
    Object.entries(cases).map(([tool, body]) => [
      tool,
      (bench: Bench) => bench.sandbox ? bench.refuses(tool, {}, /inspects the host/) : body(bench),
    ]),
  );
}

export const host: Group = {
  programs: ["findmnt", "ps", "ss", "ip"],
  open: async (tools, sandbox, stack) => stack.use(await openBench(tools, sandbox)),
  cases: onHost({
    async disk_free({ results }) {
      const { filesystems } = await results("disk_free");
      const { size, used, free } = filesystems.find(({ mount }) => mount === "/");
      assert.ok(used > 0 && size >= used && size >= free);
    },
    async process_list({ results }) {
      for (const sort of ["cpu", "newest"]) {
        assert.ok((await results("process_list", { sort })).total);
      }
      const { processes } = await results("process_list", { sort: "memory" });
      const { parent, name, kib } = processes.find(({ pid }) => pid === Deno.pid);
      assert.deepEqual([parent, name, kib > 0], [Deno.ppid, "deno", true]);
    },
    async socket_list({ results }) {
      using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
      const { port } = listener.addr;
      for (const args of [{}, { port, state: "all" }]) {
        const { sockets } = await results("socket_list", args);
        const ours = sockets.find(({ local }) => local === `127.0.0.1:${port}`);
        assert.deepEqual([ours.protocol, ours.state], ["tcp", "LISTEN"]);
        assert.match(ours.process, new RegExp(`pid=${Deno.pid},`));
      }
      assert.deepEqual(await results("socket_list", { port, state: "connected" }), { sockets: [] });
    },
    async ip_addresses({ results }) {
      const { interfaces } = await results("ip_addresses");
      assert.ok(interfaces.find(({ name }) => name === "lo").addresses.includes("127.0.0.1/8"));
    },
  }),
};

import assert from "node:assert/strict";
import { type Bench, type Group, openBench } from "../bench.ts";

/** In the sandbox such a tool must be refused, rather than describe the sandbox. */
function onHost(cases: Record<string, (bench: Bench) => Promise<void>>) {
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
    async process_list({ text }) {
      for (const sort of ["cpu", "memory", "newest"]) {
        const ourLine = new RegExp(`^ *${Deno.pid} +${Deno.ppid} .* deno$`, "m");
        assert.match(await text("process_list", { sort }), ourLine);
      }
    },
    async socket_list({ text }) {
      using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
      const { port } = listener.addr;
      const ourLine = new RegExp(`LISTEN .* 127\\.0\\.0\\.1:${port} .*pid=${Deno.pid},`);
      assert.match(await text("socket_list"), ourLine);
      assert.match(await text("socket_list", { port, state: "all" }), ourLine);
      assert.doesNotMatch(await text("socket_list", { port, state: "connected" }), /LISTEN/);
    },
    async ip_addresses({ results }) {
      const { interfaces } = await results("ip_addresses");
      assert.ok(interfaces.find(({ name }) => name === "lo").addresses.includes("127.0.0.1/8"));
    },
  }),
};

import assert from "node:assert/strict";
import { findProgram } from "../../support/needs.ts";
import { type Group, openBench, prepare } from "../bench.ts";
import { onHost } from "../cases/host.ts";
import { GERMAN, GERMAN_LOCALE } from "./files.ts";

export const oddHost: Group = {
  programs: ["findmnt", "df", "ps", "ss", "ip", GERMAN_LOCALE],
  open: async (tools, sandbox, stack) =>
    stack.use(await openBench(tools, sandbox, { env: GERMAN })),
  cases: onHost({
    async disk_free({ exact }) {
      const { filesystems } = await exact("disk_free");
      const [, size] = prepare("/", ["df", "-B1", "--output=size", "/"]).split(/\s+/);
      assert.equal(filesystems.findLast(({ mount }) => mount === "/").size, Number(size));
    },
    async process_list({ exact, project }) {
      const name = 'a  "b" é';
      Deno.symlinkSync(findProgram("sleep"), project.path(name));
      await using child = new Deno.Command(project.path(name), { args: ["60"] }).spawn();
      const { processes } = await exact("process_list", { sort: "newest" });
      const found = processes.find(({ pid }) => pid === child.pid);
      assert.deepEqual([found.name, typeof found.cpu], [name, "number"]);
    },
    async socket_list({ exact }) {
      using listener = Deno.listen({ hostname: "::1", port: 0 });
      const { port } = listener.addr;
      const { sockets } = await exact("socket_list", { port });
      assert.ok(sockets.some(({ local }) => local === `[::1]:${port}`));
    },
    async ip_addresses({ exact }) {
      const { interfaces } = await exact("ip_addresses");
      assert.ok(interfaces.find(({ name }) => name === "lo").addresses.includes("::1/128"));
    },
  }),
};

/** The same records in each format, as files of a given size. */
import { join } from "node:path";
import type { Workspace } from "./workspace.ts";

export const FORMATS = { xml: "XML", csv: "CSV", json: "JSON", jsonl: "JSON Lines" } as const;
export type Format = keyof typeof FORMATS;

type Host = Record<"id" | "address" | "port" | "state" | "banner", string | number>;

const LAYOUTS: Record<Format, { line(host: Host): string; whole(lines: string[]): string }> = {
  xml: {
    line: ({ id, address, port, state, banner }) =>
      `<host id="${id}" address="${address}"><port number="${port}" state="${state}"/>` +
      `<banner>${banner}</banner></host>`,
    whole: (lines) => `<?xml version="1.0"?>\n<hosts>\n${lines.join("\n")}\n</hosts>\n`,
  },
  csv: {
    line: ({ id, address, port, state, banner }) => `${id},${address},${port},${state},"${banner}"`,
    whole: (lines) => `id,address,port,state,banner\n${lines.join("\n")}\n`,
  },
  json: { line: JSON.stringify, whole: (lines) => `[${lines.join(",")}]\n` },
  jsonl: { line: JSON.stringify, whole: (lines) => `${lines.join("\n")}\n` },
};

function host(id: number): Host {
  const [address, port] = [`192.0.2.${id % 256}`, 1 + id % 65535];
  return { id, address, port, state: id % 3 ? "open" : "closed", banner: `httpd, build ${id}` };
}

export interface Document {
  readonly file: string;
  readonly records: number;
}

export function document(workspace: Workspace, format: Format, mebibytes: number): Document {
  const file = join(workspace.dir, `${mebibytes}.${format}`);
  return workspace.once(file, () => {
    const { line, whole } = LAYOUTS[format];
    const lines: string[] = [];
    for (let size = 0; size < mebibytes * 2 ** 20; size += lines.at(-1)!.length + 1) {
      lines.push(line(host(lines.length)));
    }
    Deno.writeTextFileSync(file, whole(lines));
    return { file, records: lines.length };
  });
}

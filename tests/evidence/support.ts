import { generateKeyPairSync } from "node:crypto";
import { listCalls } from "../../src/evidence/calls.ts";
import { openLedger } from "../../src/evidence/ledger.ts";
import { pruneLedger } from "../../src/evidence/prune.ts";
import { ledgerDir, listSegments, segmentPath } from "../../src/evidence/segments.ts";
import { verifyLedger, type VerifyOptions } from "../../src/evidence/verify.ts";
import type { Config } from "../../src/project/config/keys.ts";
import { eventually, tempProject } from "../support/project.ts";
import { intent, result, sha256 } from "./entries.ts";

/** A ledger in a temporary folder. Declare it with `using`. */
export function tempLedger(evidence: NonNullable<Config["evidence"]> = {}) {
  const project = tempProject();
  const root = project.evidence;
  const dir = ledgerDir(root);
  const config = { evidence: { ...evidence } };
  const append = (entry) => openLedger(root, config).append(entry);
  const files = () => listSegments(dir).map((segment) => segmentPath(dir, segment));
  const lines = (file = files()[0]) => Deno.readTextFileSync(file).split("\n").slice(0, -1);
  return {
    ...project,
    root,
    config,
    append,
    files,
    lines,
    /** Records calls, each with a stored output. */
    async call(...ids: string[]) {
      for (const id of ids) {
        await append(intent(id, { text: id }));
        project.write(`.evidence/${id}-echo/scan.txt`, id);
        await append(result(id, `${id}-echo/scan.txt`));
      }
    },
    /** Changes the lines of a segment in place. */
    edit(change: (lines: string[]) => unknown, file = files()[0]) {
      const all = lines(file);
      change(all);
      Deno.writeTextFileSync(file, all.map((line) => `${line}\n`).join(""));
    },
    addText: (text: string) => Deno.writeTextFileSync(files().at(-1)!, text, { append: true }),
    verify: (options?: VerifyOptions) => verifyLedger(root, options),
    calls: async () => (await listCalls(root, { limit: Infinity })).calls,
    prune: (before: Date) => pruneLedger(root, config, before),
    /** Makes a key pair, and gives the paths of its halves. */
    keys(name = "key") {
      const pair = generateKeyPairSync("ec", {
        namedCurve: "P-256",
        privateKeyEncoding: { type: "pkcs8", format: "pem" },
        publicKeyEncoding: { type: "spki", format: "pem" },
      });
      return {
        private: project.write(`${name}/private.pem`, pair.privateKey, 0o600),
        public: project.write(`${name}/public.pem`, pair.publicKey),
      };
    },
  };
}

/** A time after every record so far, and not after any later one. */
export async function laterMoment() {
  const now = Date.now();
  await eventually(() => Date.now() > now);
  return new Date(now + 1);
}

/** Gives a changed line the hash that fits it, as a careful forger would. */
export function rehash(line: string) {
  const body = line.slice(0, line.lastIndexOf(',"hash":"'));
  return `${body},"hash":"${sha256(body)}"}`;
}

/** Mends every link and hash in a segment. */
export function rechain(lines: string[]) {
  let [prev, prev_end] = ["0".repeat(64), 0];
  lines.forEach((line, index) => {
    lines[index] = rehash(JSON.stringify({ ...JSON.parse(line), seq: index + 1, prev, prev_end }));
    prev = JSON.parse(lines[index]).hash;
    prev_end += lines[index].length + 1;
  });
}

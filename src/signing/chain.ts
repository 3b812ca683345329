/** Holds each new version of a tool to the one that was accepted before it. */
import type { Problem } from "../core/errors.ts";
import { visible } from "../core/text.ts";
import { platform } from "../platform/mod.ts";
import { signatureError } from "./failure.ts";
import type { SignatureFile } from "./signature_file.ts";
import { readState, stateFile, writeState } from "./state.ts";

const MOST_REMEMBERED = 1000;

/** Refuses a signature that does not name `expected` as the version before it. */
export function checkLink(signed: SignatureFile, expected: string, help?: string): Problem[] {
  const { file, previousHash = "no version" } = signed;
  if (previousHash !== expected) {
    const message = `the chain is broken: the signature follows ${previousHash}, not ${expected}`;
    throw signatureError({ message, help, file });
  }
  if (signed.second) return [];
  const message = "the chain holds, but without a second signature anyone could have written it";
  return [{ message, file }];
}

/** Checks a tool's signature against its record. `accept` makes it the latest version there. */
export function followChain(
  signed: SignatureFile,
  subject: { readonly project: string; readonly tool: string },
): { warnings: Problem[]; accept(): void } {
  const file = stateFile("chains", platform.sha256(`${subject.project}\0${subject.tool}`));
  const record = readState(file);
  const latest = record?.hash("skill_hash");
  const earlier = record?.list("earlier") ?? [];
  const signedAt = signed.second && signed.signedAt;
  const remember = (replaced: unknown[]): void =>
    writeState(file, {
      ...subject,
      skill_hash: signed.root,
      signed_at: signedAt,
      earlier: replaced,
    });
  if (latest === signed.root) {
    // The hash leaves out the executor and the custom types, so only the time orders those.
    const last = record!.optional("time", "signed_at");
    if (signedAt && last && Date.parse(signedAt) < Date.parse(last)) {
      const message = `the chain is broken: a later signature, of ${last}, has been accepted`;
      const help = `sign again; to start a new chain, delete ${visible(file)}`;
      throw signatureError({ message, help, file: signed.file });
    }
    return {
      warnings: [],
      accept: () => void (signedAt && signedAt !== last && remember(earlier)),
    };
  }
  const help = `sign with --previous-hash ${latest}; to start a new chain, delete ${visible(file)}`;
  if (!signed.second && earlier.includes(signed.root)) {
    const message = "the chain is broken: this version has already been replaced";
    throw signatureError({ message, help, file: signed.file });
  }
  return {
    warnings: latest ? checkLink(signed, latest, help) : [],
    accept: () => remember(latest ? [...earlier, latest].slice(-MOST_REMEMBERED) : []),
  };
}

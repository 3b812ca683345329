import { type Problem, ToolCladError } from "../core/errors.ts";
import type { Contract } from "../manifest/contract.ts";
import { asRefusal } from "../platform/as_refusal.ts";
import type { Project } from "../project/types.ts";
import { followChain } from "./chain.ts";
import { attempt, Signatures } from "./coverage.ts";
import type { Trust } from "./documents.ts";
import { offlineTrust, openTrust } from "./trust.ts";

/** Holds manifests to the project's `[signatures]`, for the length of one load or reload. */
export interface Verifier {
  /** Throws `signature_invalid` unless the bytes that were parsed are signed. Returns warnings. */
  check(contract: Contract): Problem[];
}

function refuse({ message, problems }: ToolCladError): never {
  throw new ToolCladError("signature_invalid", message, problems);
}

function verifierOf({ config, root }: Project, trust: Trust | ToolCladError): Verifier {
  // Each manifest is refused in turn: a reload that failed whole would keep the old tools served.
  if (trust instanceof ToolCladError) return { check: () => refuse(trust) };
  const { strict, enforce_chain } = config.signatures ?? {};
  const signatures = new Signatures(trust, strict);
  const admit = (contract: Contract): Problem[] => {
    const signed = signatures.covering({ source: contract.source, root, contract: () => contract });
    const tool = contract.manifest.tool.name;
    const chain = enforce_chain ? followChain(signed, { project: root, tool }) : undefined;
    trust.confirm?.();
    chain?.accept();
    return [...signed.warnings, ...chain?.warnings ?? []];
  };
  return {
    check(contract) {
      const outcome = attempt(() => admit(contract));
      return outcome instanceof ToolCladError ? refuse(outcome) : outcome;
    },
  };
}

/** Trusts what needs no network: a key, a trust bundle, or a key that was pinned earlier. */
export function offlineVerifier(project: Project): Verifier {
  return verifierOf(project, attempt(() => offlineTrust(project.config.signatures ?? {})));
}

/** May also discover the key of `[signatures] domain`. */
export async function openVerifier(project: Project): Promise<Verifier> {
  return verifierOf(project, await openTrust(project.config.signatures ?? {}).catch(asRefusal));
}

/** Security schemes as secrets. */
import { own } from "../../../core/data.ts";
import { quoted } from "../../../core/text.ts";
import type { Secret } from "../draft.ts";
import { snakeCase } from "../names.ts";
import { expressible, Inexpressible, listOf, type Node, nodeOf, resolved } from "../source.ts";

/** A secret, and where it is sent. */
export interface Credential extends Secret {
  readonly location: string;
  readonly key: string;
  /** What stands before the secret. */
  readonly lead: string;
}

const AUTHORIZATION = { location: "header", key: "Authorization" };

export function bearerCredential(name: string): Credential {
  return { name, holds: "a bearer token", ...AUTHORIZATION, lead: "Bearer " };
}

function credential(document: Node, id: string, server: URL): Credential {
  const schemes = nodeOf(nodeOf(document.components).securitySchemes);
  const { type, scheme, in: location, name: key } = resolved(document, own(schemes, id));
  // Named after the host, so that a document cannot simply ask for another service's secret.
  // A hyphen is told from a dot, as a-b.com and a.b.com have different owners.
  const host = server.hostname.split("-").map(snakeCase).join("__").replace(/^_+/, "");
  const name = [host, snakeCase(id)].filter(Boolean).join("_");
  const method = type === "http" && typeof scheme === "string" ? scheme.toLowerCase() : undefined;
  if (method === "bearer" || type === "oauth2" || type === "openIdConnect") {
    return bearerCredential(name);
  }
  if (method === "basic") {
    return { name, holds: "user:password in base64", ...AUTHORIZATION, lead: "Basic " };
  }
  const keyed = location === "header" || location === "query" || location === "cookie";
  if (type === "apiKey" && keyed && typeof key === "string") {
    return { name, holds: "an API key", location, key, lead: "" };
  }
  throw new Inexpressible(`its security scheme ${quoted(id)} is not one that a secret can serve`);
}

/** The first requirement that secrets can meet. Anonymous access is the last resort. */
export function credentialsFor(document: Node, operation: Node, server: URL): Credential[] {
  const choices = listOf(operation.security ?? document.security)
    .map((requirement) => Object.keys(nodeOf(requirement)));
  if (choices.length === 0) return [];
  const met = expressible(choices, (ids) => ids.map((id) => credential(document, id, server)));
  return met.find((credentials) => credentials.length > 0) ?? [];
}

import type { Table } from "../../core/data.ts";
import type { BackendRequest } from "../runner.ts";
import { grantFor } from "./grants.ts";
import type { Body } from "./json_body.ts";
import type { HostGrant, HttpConfig, HttpSection } from "./keys.ts";
import type { RequestValues } from "./request_parts.ts";
import { checkHeaderValue, type RequestTemplate } from "./spec.ts";
import { buildUrl } from "./url.ts";

export interface HttpRequest extends BackendRequest {
  readonly section: HttpSection;
  readonly method: string;
  readonly url: string;
  readonly headers: Table<string>;
  readonly body: Body | undefined;
  /** The socket or certificates with which the operator lets this host be reached. */
  readonly grant: HostGrant | undefined;
}

export function buildRequest(
  template: RequestTemplate,
  given: RequestValues,
  config?: HttpConfig,
): HttpRequest {
  const headers = template.headers.map(([name, build]) => [
    name,
    checkHeaderValue(name, build(given)),
  ]);
  const url = buildUrl(template.url, given);
  const body = template.body?.build(given);
  const type = body === undefined ? undefined : template.body?.contentType;
  if (type && !headers.some(([name]) => name!.toLowerCase() === "content-type")) {
    headers.push(["Content-Type", type]);
  }
  return {
    section: template.section,
    method: template.method,
    url,
    headers: Object.fromEntries(headers),
    body,
    grant: grantFor(template.url.origin, config),
  };
}

/** A body for people: each file by its path, and each part of a form in turn. */
export function bodyText(body: Body): string {
  if (typeof body === "string") return body;
  if ("file" in body) return `the file ${JSON.stringify(body.file)}`;
  return body.parts.map(({ name, type, text, file }) =>
    `${JSON.stringify(name)}${type ? ` (${type})` : ""}: ${
      file === undefined ? JSON.stringify(text) : bodyText({ file })
    }`
  ).join("; ");
}

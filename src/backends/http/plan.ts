import type { Table } from "../../core/data.ts";
import type { BackendRequest } from "../runner.ts";
import type { HttpSection } from "./keys.ts";
import { fillText, type RequestValues } from "./request_parts.ts";
import { checkHeaderValue, type RequestTemplate } from "./spec.ts";
import { buildUrl } from "./url.ts";

export interface HttpRequest extends BackendRequest {
  readonly section: HttpSection;
  readonly method: string;
  readonly url: string;
  readonly headers: Table<string>;
  readonly body: string | undefined;
}

export function buildRequest(template: RequestTemplate, given: RequestValues): HttpRequest {
  const headers = template.headers.map(([name, parts]) => [
    name,
    checkHeaderValue(name, fillText(parts, given, `the header ${name}`)),
  ]);
  return {
    section: template.section,
    method: template.method,
    url: buildUrl(template.url, given),
    headers: Object.fromEntries(headers),
    body: template.body?.build(given),
  };
}

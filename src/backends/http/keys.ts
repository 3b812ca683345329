import {
  INTEGER,
  OWN,
  REQUIRED,
  SCALAR,
  STRING,
  STRING_MAP,
  type TableOf,
} from "../../core/toml/key_spec.ts";

const STATUS_LIST = { kind: "list", items: { ...INTEGER, min: 100, max: 599 } } as const;

export const HTTP_KEYS = {
  url: { ...REQUIRED, help: "An absolute URL; placeholders may stand in its path and query." },
  method: { ...STRING, default: "GET", help: "The method." },
  headers: { ...STRING_MAP, help: "Request headers." },
  body_template: { ...STRING, help: "The body; values are JSON-escaped." },
  json: { kind: "json", ...OWN, help: 'A JSON body, where "{x}" keeps the type of x.' },
  query: { kind: "map", ...OWN, values: SCALAR, help: "Query parameters, less any absent one." },
  success_status: { ...STATUS_LIST, help: "The statuses that are success, in place of 2xx." },
  error_status: { ...STATUS_LIST, help: "Statuses that are never success." },
} as const;

/** `[http]`. */
export type HttpSection = TableOf<typeof HTTP_KEYS>;

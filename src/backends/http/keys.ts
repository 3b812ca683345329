import {
  FLAG,
  INTEGER,
  OWN,
  REQUIRED,
  SCALAR,
  STRING,
  STRING_MAP,
  STRINGS,
  type TableOf,
} from "../../core/toml/key_spec.ts";

const STATUS_LIST = { kind: "list", items: { ...INTEGER, min: 100, max: 599 } } as const;

/** A table with placeholders in it, or one placeholder for the whole. */
const FIELDS = { kind: "either", options: [{ kind: "json" }, STRING], ...OWN } as const;

const ENCODING_KEYS = {
  style: {
    ...STRING,
    values: [
      "form",
      "spaceDelimited",
      "pipeDelimited",
      "tabDelimited",
      "deepObject",
      "json",
      "simple",
      "label",
      "matrix",
    ],
    help: "How a list or an object is written, as in OpenAPI.",
  },
  explode: { ...FLAG, help: "Whether each item or member is written by itself." },
  allow_reserved: { ...FLAG, help: "Leaves characters such as / and : as they are in a query." },
  content_type: { ...STRING, help: "The type of a part; a JSON type sends the value as JSON." },
  name: { ...STRING, help: "The name that the style matrix writes, if not the argument's." },
} as const;

export const HTTP_KEYS = {
  url: { ...REQUIRED, help: "An absolute URL; placeholders may stand in its path and query." },
  method: { ...STRING, default: "GET", help: "The method." },
  headers: { ...STRING_MAP, help: "Request headers." },
  body_template: { ...STRING, help: "The body; values are encoded for its Content-Type." },
  json: { ...FIELDS, help: 'A JSON body, where "{x}" keeps the type of x.' },
  form: { ...FIELDS, help: "A URL-encoded form as the body." },
  multipart: { ...FIELDS, help: "A multipart form as the body, where a rooted path is a file." },
  body_file: { ...STRING, ...OWN, help: "A rooted path argument whose file is the whole body." },
  query: { kind: "map", ...OWN, values: SCALAR, help: "Query parameters, less any absent one." },
  encoding: {
    kind: "map",
    ...OWN,
    values: { kind: "table", keys: ENCODING_KEYS, help: "How one argument is written." },
    help: "How arguments are written in a URL, a header or a form, by their names.",
  },
  success_status: { ...STATUS_LIST, help: "The statuses that are success, in place of 2xx." },
  error_status: { ...STATUS_LIST, help: "Statuses that are never success." },
  response_headers: { ...STRINGS, ...OWN, help: "The headers that the envelope returns." },
  retries: {
    ...INTEGER,
    ...OWN,
    min: 0,
    max: 10,
    help: "How often an idempotent request is sent again after a passing failure.",
  },
} as const;

const HOST_KEYS = {
  socket: { ...STRING, help: "A Unix socket to dial in place of the host." },
  ca: { ...STRING, help: "A PEM file with an authority to trust for this host." },
  client_cert: { ...STRING, help: "A PEM file with the certificate to present to it." },
  client_key: { ...STRING, help: "A PEM file with that certificate's key." },
} as const;

/** `[http]` of `toolclad.toml`. */
export const HTTP_CONFIG_KEYS = {
  hosts: {
    kind: "map",
    values: { kind: "table", keys: HOST_KEYS, help: "How one host is reached." },
    help: "Sockets and certificates, by the host and port of a URL.",
  },
} as const;

/** `[http]`. */
export type HttpSection = TableOf<typeof HTTP_KEYS>;

/** `[http.encoding.NAME]`. */
export type Encoding = TableOf<typeof ENCODING_KEYS>;

/** `[http.hosts.HOST]` of `toolclad.toml`. */
export type HostGrant = TableOf<typeof HOST_KEYS>;

export type HttpConfig = TableOf<typeof HTTP_CONFIG_KEYS>;

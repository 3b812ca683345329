/** Reads what the operator granted for a host. */
import { PEM_CERTIFICATES } from "../../core/encoding.ts";
import { messageOf, ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import type { FetchOptions } from "../../platform/interface.ts";
import { platform } from "../../platform/mod.ts";
import type { HostGrant } from "./keys.ts";

const KEYS = /-----BEGIN (?:RSA |EC )?PRIVATE KEY-----[\w+/=\s]+-----END [A-Z ]+-----/g;

function refusal(host: string, why: string): ToolCladError {
  return new ToolCladError("invalid_config", `[http.hosts."${visible(host)}"]: ${why}`);
}

/** Read at each call, so that a renewed certificate needs no restart. */
function readPem(host: string, file: string | undefined, blocks: RegExp): string | undefined {
  if (file === undefined) return undefined;
  let text: string;
  try {
    text = new TextDecoder().decode(platform.files.read(file));
  } catch (thrown) {
    throw thrown instanceof ToolCladError ? thrown : refusal(host, messageOf(thrown));
  }
  if (blocks === KEYS && (platform.files.stat(file)?.mode ?? 0) & 0o007) {
    throw refusal(host, `the key ${visible(file)} is open to every user; run chmod 600 on it`);
  }
  const found = text.replace(/\r\n?/g, "\n").match(blocks);
  if (found) return `${found.join("\n")}\n`;
  const what = blocks === KEYS ? "private key without a passphrase" : "certificate";
  throw refusal(host, `there is no PEM ${what} in ${visible(file)}`);
}

export function routeFor(
  url: string,
  grant: HostGrant | undefined,
): Pick<FetchOptions, "socket" | "tls"> {
  if (!grant) return {};
  const { socket, ca, client_cert, client_key } = grant;
  const { protocol, host } = new URL(url);
  if (socket !== undefined) {
    if (protocol === "http:") return { socket };
    throw refusal(host, "a socket is spoken to without TLS; start the URL with http://");
  }
  if (protocol === "http:") {
    throw refusal(host, "it has a certificate, but this URL has no TLS; start it with https://");
  }
  return {
    tls: {
      ca: readPem(host, ca, PEM_CERTIFICATES),
      cert: readPem(host, client_cert, PEM_CERTIFICATES),
      key: readPem(host, client_key, KEYS),
    },
  };
}

/** The sockets and certificates that the operator grants, each for one host and port. */
import { quoted } from "../../core/text.ts";
import type { Report } from "../../core/toml/source.ts";
import type { HostGrant, HttpConfig } from "./keys.ts";

function hostOf(scheme: string, name: string): string | undefined {
  try {
    return /^[^/@?#\s*]+$/.test(name) ? new URL(`${scheme}//${name}`).host : undefined;
  } catch {
    return undefined;
  }
}

/** A name without a port means the scheme's own port, and no other. */
export function grantFor(url: string, config: HttpConfig | undefined): HostGrant | undefined {
  if (!config?.hosts) return undefined;
  const { protocol, host } = new URL(url);
  return Object.entries(config.hosts).find(([name]) => hostOf(protocol, name) === host)?.[1];
}

/** Words to follow a request, where its URL alone does not say where it goes or as whom. */
export function grantText({ socket, client_cert }: HostGrant = {}): string {
  if (socket !== undefined) return ` (through the socket ${socket})`;
  return client_cert === undefined ? "" : ` (with the certificate ${client_cert})`;
}

export function checkGrants({ hosts = {} }: HttpConfig, report: Report): void {
  for (const [name, { socket, ca, client_cert, client_key }] of Object.entries(hosts)) {
    const fault = (rule: string, help: string): void =>
      report(["http", "hosts", name], `the host ${quoted(name)} ${rule}`, help);
    if (hostOf("https:", name) === undefined) {
      fault("is not a host and port", 'write it as in a URL: "api.example.com:6443"');
    }
    if ((client_cert === undefined) !== (client_key === undefined)) {
      fault("needs both client_cert and client_key", "they may name the same file");
    }
    if (socket !== undefined && (ca ?? client_cert) !== undefined) {
      fault("has both a socket and a certificate", "a socket is spoken to without TLS");
    }
  }
}

import { Rejection } from "../rejection.ts";
import { type Host, requireHost } from "./host.ts";

/** Refused even when a manifest lists them. */
export const DANGEROUS_SCHEMES: readonly string[] =
  "javascript data file blob about gopher dict ftp ldap jar netdoc mailto ws wss".split(" ");

export const DEFAULT_SCHEMES: readonly string[] = ["http", "https"];

const URL_START = /^([a-z][a-z\d+.-]*):(\/\/)?([^/?#]*)/i;
const AUTHORITY = /^(?:\[([^\]:]*:[^\]]*)\]|([^:[\]]*))(?::(\d+))?$/;

/**
 * The host of a URL. Stricter than any URL parser, so that no program can read another host out of
 * a URL that passes.
 */
export function urlHost(url: string, schemes: readonly string[] = DEFAULT_SCHEMES): Host {
  const [, written, slashes, authority = ""] = URL_START.exec(url) ?? [];
  const scheme = written?.toLowerCase();
  if (scheme !== undefined && DANGEROUS_SCHEMES.includes(scheme)) {
    throw new Rejection(`has the scheme ${scheme}, which is never allowed`);
  }
  if (scheme === undefined || !slashes) throw new Rejection("must be a URL: scheme://host/path");
  if (!schemes.some((allowed) => allowed.toLowerCase() === scheme)) {
    throw new Rejection("has a scheme that is not allowed");
  }
  if (authority.includes("@")) throw new Rejection("must not contain userinfo (user@host)");
  const parts = AUTHORITY.exec(authority);
  if (!parts) throw new Rejection("has an invalid host or port");
  const [, bracketed, plain, port] = parts;
  if (port !== undefined && (Number(port) < 1 || Number(port) > 65535)) {
    throw new Rejection("must have a port between 1 and 65535");
  }
  return requireHost(bracketed ?? plain!);
}

/** Which parts of the host every confined program sees, and which none does. */
import { platform } from "../../platform/mod.ts";
import { basename } from "../../platform/path.ts";
import type { Confinement } from "./confinement.ts";
import { type Trace, trace } from "./trace.ts";

// Each entry that exists is a mount, and adds about 3% to the cost of starting a sandbox.
const PROGRAMS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
const BASIC_ETC = ["ld.so.cache", "alternatives", "passwd", "group", "localtime", "os-release"];
const TLS_ETC = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "ca-certificates/extracted",
  "crypto-policies",
  "pki/ca-trust",
  "pki/tls/cert.pem",
  "pki/tls/certs",
  "pki/tls/openssl.cnf",
];
const RESOLVER_ETC = ["resolv.conf", "hosts", "nsswitch.conf"];
const NETWORK_ETC = ["services", "protocols", ...TLS_ETC];
const BROWSER_ETC = ["fonts", "chromium", "chromium.d"];

const CREDENTIALS = [
  "/etc/shadow",
  "/etc/shadow-",
  "/etc/gshadow",
  "/etc/gshadow-",
  "/etc/ssh",
  "/etc/ssl/private",
  "/etc/pki/tls/private",
];

const traced = new Map<string, Trace[]>();

function once(key: string, paths: () => string[]): Trace[] {
  let traces = traced.get(key);
  if (!traces) {
    traces = paths().map(trace).filter((found): found is Trace => found?.kind !== undefined);
    traced.set(key, traces);
  }
  return traces;
}

const inEtc = (names: string[]): string[] => names.map((name) => `/etc/${name}`);

/** The system's programs and libraries, and as much of /etc as this program needs. */
export function systemPaths(program: string, { network, reach }: Confinement): Trace[] {
  const name = basename(program);
  return [
    ...once("basic", () => [...PROGRAMS, ...inEtc(BASIC_ETC)]),
    ...(network ? once("network", () => inEtc(NETWORK_ETC)) : []),
    ...(network && !reach ? once("resolver", () => inEtc(RESOLVER_ETC)) : []),
    ...(name === "openssl" ? once("tls", () => inEtc(TLS_ETC)) : []),
    ...(name.includes("chrom") ? once("browser", () => inEtc(BROWSER_ETC)) : []),
  ];
}

/** The homes of root and of people. Those of system accounts are places such as /bin. */
function listedHomes(): string[] {
  if (!platform.files.stat("/etc/passwd")) return [];
  return new TextDecoder().decode(platform.files.read("/etc/passwd")).split("\n")
    .map((line) => line.split(":"))
    .filter(([, , uid, , , home]) => home?.startsWith("/") && (uid === "0" || Number(uid) >= 1000))
    .map((fields) => fields[5]!);
}

/** Home folders and the host's credentials: hidden unless a root is one or lies inside one. */
export function privatePaths(roots: readonly string[]): Trace[] {
  const own = platform.env("HOME") ?? "";
  // Accounts from a directory service are not in /etc/passwd.
  const seesHomes = roots.some((root) => root === "/" || root === "/home");
  const unlisted = seesHomes && platform.files.stat("/home") ? platform.files.list("/home") : [];
  return [
    ...once(`private ${own}`, () => [...CREDENTIALS, ...listedHomes(), own || "/root"]),
    ...unlisted.flatMap(({ name }) => trace(`/home/${name}`) ?? []).filter(({ kind }) => kind),
  ];
}

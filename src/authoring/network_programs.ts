import { own } from "../core/data.ts";
import { programName } from "../core/programs.ts";

const ALWAYS = `
  whois dig host nslookup delv drill kdig traceroute tracepath mtr ping6 arping hping3 nping socat
  scp sftp ftp lftp tftp https xh xhs curlie aria2c grpcurl websocat lynx w3m sslscan sslyze
  testssl.sh sqlmap gobuster feroxbuster dirb nuclei httpx naabu subfinder amass dnsrecon dnsenum
  whatweb wpscan wafw00f enum4linux smbclient rpcclient ldapsearch snmpwalk snmpget medusa zmap
  rustscan msfconsole`.trim().split(/\s+/);

const WITH_SUBCOMMAND: Readonly<Record<string, readonly string[]>> = {
  git: ["clone", "fetch", "pull", "push", "ls-remote"],
  openssl: ["s_client", "s_time"],
};

/** Whether an argv dials a host, although the loader's egress list does not have its program. */
export function dialsOut([program = "", ...rest]: readonly string[]): boolean {
  const name = programName(program);
  return ALWAYS.includes(name) || rest.some((word) => own(WITH_SUBCOMMAND, name)?.includes(word));
}

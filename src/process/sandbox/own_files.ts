/** The files of /etc that a sandbox has in place of the host's, so that names mean what they should. */
import { NAME_SERVER } from "../../egress/address.ts";
import type { Confinement } from "./confinement.ts";

const HOSTS = { "/etc/hosts": "127.0.0.1 localhost\n::1 localhost\n" };
const HELD = {
  ...HOSTS,
  "/etc/resolv.conf": `nameserver ${NAME_SERVER}\nsearch .\n`,
  // The host's may name a service that answers by another route.
  "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
};

/** The text of each, by its path. With the host's whole network, the host's own files serve. */
export function ownFiles({ network, reach }: Confinement): Record<string, string> {
  return !network ? HOSTS : reach ? HELD : {};
}

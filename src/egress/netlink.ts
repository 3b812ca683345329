import { addressBytes } from "./address.ts";

const [AF_INET, AF_INET6] = [2, 10];
const RTM_NEWADDR = 20;
/** Request, acknowledge, replace and create. */
const FLAGS = 0x505;
const [IFA_LOCAL, IFA_F_NODAD, LOOPBACK_INDEX] = [2, 2, 1];

/** The kernel's form of `ip address replace ADDRESS dev lo nodad`, on a little-endian host. */
export function addAddressMessage(address: bigint): number[] {
  const bytes = addressBytes(address);
  const family = bytes.length === 4 ? AF_INET : AF_INET6;
  const header = [28 + bytes.length, 0, 0, 0, RTM_NEWADDR, 0, FLAGS & 255, FLAGS >> 8];
  return [
    ...[...header, 0, 0, 0, 0, 0, 0, 0, 0],
    ...[family, bytes.length * 8, IFA_F_NODAD, 0, LOOPBACK_INDEX, 0, 0, 0],
    ...[4 + bytes.length, 0, IFA_LOCAL, 0, ...bytes],
  ];
}

import { hostname } from "node:os";

/** This machine's name. */
export function hostName(): string {
  return hostname();
}

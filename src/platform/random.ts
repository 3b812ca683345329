/** Random text. Each request to the system costs as much as the rest of planning a call. */
const BATCH_BYTES = 512;

/** Hands out each of `source`'s hex digits once, asking it for many at a time. */
export function batchedRandomHex(source: (bytes: number) => string): (bytes: number) => string {
  let unused = "";
  return (bytes) => {
    if (unused.length < bytes * 2) unused = source(Math.max(bytes, BATCH_BYTES));
    const taken = unused.slice(0, bytes * 2);
    unused = unused.slice(bytes * 2);
    return taken;
  };
}

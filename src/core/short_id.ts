const SHORT_ID = /^[0-9a-f]{8}$/;

/** The start of a scan id's random part. */
export function shortId(scanId: string): string {
  return scanId.slice(scanId.indexOf("-") + 1).slice(0, 8);
}

/** Whether `given` is this scan id, whole or short. */
export function namesCall(given: string, scanId: string): boolean {
  return given === scanId || (SHORT_ID.test(given) && given === shortId(scanId));
}

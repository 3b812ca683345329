import type { Capture } from "../process/capture.ts";

/** Stops at the cap, so that an endless body costs neither memory nor the whole deadline. */
export async function readBody(response: Response, capture: Capture): Promise<void> {
  const reader = response.body?.getReader();
  if (!reader) return;
  while (!capture.truncated) {
    const { done, value } = await reader.read();
    if (done) return;
    capture.add(value);
  }
  await reader.cancel().catch(() => {});
}

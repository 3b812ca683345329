/** Fetches a signer's documents: over HTTPS alone, with no redirect, bounded in size and time. */
import { startDeadline, untilAborted } from "../core/async.ts";
import { messageOf } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { requireHost, unbracketed } from "../core/net/host.ts";
import { refuseIfAlwaysBlocked } from "../core/net/policy.ts";
import type { Platform } from "../platform/interface.ts";

const LIMIT_SECONDS = 10;

export type Network = Pick<Platform, "fetch" | "resolveHost" | "resolveTxt">;

/** Runs `work` within the time limit. */
export async function inTime<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const deadline = startDeadline(LIMIT_SECONDS * 1000);
  try {
    return await untilAborted(work(deadline.signal), deadline.signal);
  } catch (thrown) {
    throw deadline.expired() ? new Error(`no answer within ${LIMIT_SECONDS} s`) : thrown;
  } finally {
    deadline.dispose();
  }
}

async function checkUrl(address: string, network: Network): Promise<void> {
  const url = new URL(address);
  if (url.protocol !== "https:" || url.username || url.password) {
    throw new Error("only an https URL without credentials is fetched");
  }
  const host = requireHost(unbracketed(url.hostname));
  refuseIfAlwaysBlocked(host);
  // Behind a proxy, a name need not resolve here.
  const answers = host.kind === "name" ? await network.resolveHost(host.name).catch(() => []) : [];
  for (const answer of answers) refuseIfAlwaysBlocked(requireHost(answer));
}

export async function bodyOf(response: Response): Promise<string> {
  const reader = response.body?.getReader();
  const decoder = new TextDecoder();
  let [text, size] = ["", 0];
  try {
    if (response.status !== 200) throw new Error(`the answer was HTTP ${response.status}`);
    for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
      size += part.value.length;
      if (size > LIMITS.fileBytes) throw new Error(`it is over ${LIMITS.fileBytes} bytes`);
      text += decoder.decode(part.value, { stream: true });
    }
    return text + decoder.decode();
  } finally {
    await reader?.cancel().catch(() => {});
  }
}

/** The document's text, or why it could not be had. */
export function download(
  url: string,
  network: Network,
): Promise<{ text: string } | { failure: string }> {
  return inTime(async (signal) => {
    await checkUrl(url, network);
    const headers = { accept: "application/json" };
    return { text: await bodyOf(await network.fetch(url, { headers, signal })) };
  }).catch((thrown) => ({ failure: messageOf(thrown) }));
}

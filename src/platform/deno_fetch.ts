import { translate } from "./deno_errors.ts";
import type { FetchOptions } from "./interface.ts";

export async function denoFetch(
  url: string,
  options: FetchOptions = {},
  _env: unknown,
): Promise<Response> {
  try {
    return await fetch(url, { ...options, redirect: "manual" } as RequestInit);
  } catch (thrown) {
    throw translate(thrown, new URL(url).host);
  }
}

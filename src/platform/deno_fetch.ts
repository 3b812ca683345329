import { missingPermission } from "./deno_errors.ts";
import { fetchWith, type Incoming, type Outgoing, perRoute, type Route } from "./fetch.ts";
import type { FetchOptions, Platform } from "./interface.ts";

const clientFor = perRoute(({ proxy, ca }) =>
  Deno.createHttpClient({
    ...(proxy && { proxy: { url: proxy.href } }),
    ...(ca && { caCerts: [ca] }),
  })
);

async function send(url: URL, request: Outgoing, route: Route): Promise<Incoming> {
  try {
    const client = route.proxy || route.ca ? { client: clientFor(route) } : {};
    return await fetch(url, { ...request, ...client, redirect: "manual" } as RequestInit);
  } catch (thrown) {
    throw missingPermission(thrown) ?? thrown;
  }
}

export function denoFetch(from: Platform, url: string, options?: FetchOptions): Promise<Response> {
  return fetchWith(send, from, url, options);
}

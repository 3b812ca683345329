import { missingPermission } from "./deno_errors.ts";
import { fetchWith, type Incoming, type Outgoing, perRoute, type Route } from "./fetch.ts";
import type { FetchOptions, Platform } from "./interface.ts";

function exemptions(): [name: string, value: string][] {
  return ["NO_PROXY", "no_proxy"].flatMap((name) => {
    const value = Deno.env.get(name);
    return value === undefined ? [] : [[name, value]];
  });
}

const clientFor = perRoute(({ proxy, ca }) => {
  // A new client reads NO_PROXY for itself, by other rules (its `*` covers no address), and has no
  // option to go direct. The route is already chosen, so for this instant everything is exempt.
  const saved = proxy ? [] : exemptions();
  for (const [name] of saved) Deno.env.set(name, "*,0.0.0.0/0,::/0");
  try {
    return Deno.createHttpClient({
      ...(proxy && { proxy: { url: proxy.href } }),
      ...(ca && { caCerts: [ca] }),
    });
  } finally {
    for (const [name, value] of saved) Deno.env.set(name, value);
  }
});

async function send(url: URL, request: Outgoing, route: Route): Promise<Incoming> {
  try {
    const special = route.proxy || route.ca || exemptions().length > 0;
    const client = special ? { client: clientFor(route) } : {};
    return await fetch(url, { ...request, ...client, redirect: "manual" } as RequestInit);
  } catch (thrown) {
    throw missingPermission(thrown) ?? thrown;
  }
}

export function denoFetch(from: Platform, url: string, options?: FetchOptions): Promise<Response> {
  return fetchWith(send, from, url, options);
}

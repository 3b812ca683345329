/** puppeteer-core's portable build: it has no launcher, and needs nothing of Node. */
import type { Browser, ConnectionTransport } from "puppeteer-core";

export type {
  Browser,
  BrowserContext,
  CDPSession,
  ConnectionTransport,
  ElementHandle,
  HTTPRequest,
  Page,
  SerializedAXNode,
} from "puppeteer-core";

/** Takes control of the browser at the far end of `transport`. */
export async function connect(transport: ConnectionTransport): Promise<Browser> {
  const portable = await import("puppeteer-core/lib/esm/puppeteer/puppeteer-core-browser.js");
  const puppeteer = portable as unknown as Pick<typeof import("puppeteer-core"), "connect">;
  // Each call has its own deadline, so no message needs one.
  const defaultViewport = { width: 1280, height: 800 };
  return await puppeteer.connect({ transport, defaultViewport, protocolTimeout: 0 });
}

/** Only puppeteer-core's CDP client: its launcher, downloader and WebSockets are never needed. */
import type { Browser, ConnectionTransport, SerializedAXNode } from "puppeteer-core";
import { _connectToCdpBrowser } from "puppeteer-core/internal/cdp/BrowserConnector.js";
import { importDebug } from "puppeteer-core/internal/common/Debug.js";

export type {
  Browser,
  BrowserContext,
  CDPSession,
  ConnectionTransport,
  ElementHandle,
  HTTPRequest,
  Page,
  Protocol,
} from "puppeteer-core";

/** A node of the accessibility tree. The library's own type leaves out what identifies it. */
export type Node = SerializedAXNode & { loaderId?: string; backendNodeId?: number };

/** Identifies the document that a frame shows now. */
export const documentOf = (frame: object): unknown => (frame as { _loaderId?: string })._loaderId;

let silenced: Promise<void> | undefined;

/** With `DEBUG` set, the library would log all that is typed into a page. Other logs stay on. */
async function silenceLog(): Promise<void> {
  const debug = await importDebug();
  const { enabled } = debug;
  debug.enabled = (name: string) => !name.startsWith("puppeteer:") && enabled(name);
}

/** Takes control of the browser at the far end of `transport`. */
export async function connect(transport: ConnectionTransport): Promise<Browser> {
  await (silenced ??= silenceLog());
  // Each call has its own deadline, so no message needs one.
  const options = { defaultViewport: { width: 1280, height: 800 }, protocolTimeout: 0 };
  return await _connectToCdpBrowser(transport, "", options) as unknown as Browser;
}

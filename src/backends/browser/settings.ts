/** How Chromium is set up so that nothing leaves it except through the filtering proxy. */
import { privateCa } from "../../platform/fetch.ts";
import { platform } from "../../platform/mod.ts";

const DISABLED_FEATURES = [
  // Services that would call out from a page's own context.
  "AutofillServerCommunication",
  "HttpsUpgrades",
  "MediaRouter",
  "OptimizationHints",
  "Translate",
  "WebRtcHideLocalIpsWithMdns",
  // Pages that are alive but in no tab.
  "BackForwardCache",
  "Prerender2",
];

/** What a tab or a frame may show. */
export const SCHEMES: readonly string[] = ["http", "https", "blob", "data", "about"];

export const FLAGS: readonly string[] = [
  "--remote-debugging-pipe",
  "--no-startup-window",
  // Pages get the filtering proxy from their context. All else is Chromium's own traffic, and
  // goes to a proxy whose name, like every name, cannot be resolved.
  "--proxy-server=socks5://nowhere.invalid:1",
  "--proxy-bypass-list=<-loopback>",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // UDP cannot pass through the proxy.
  "--disable-quic",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  `--disable-features=${DISABLED_FEATURES.join(",")}`,
  "--deny-permission-prompts",
  "--disable-background-networking",
  "--disable-breakpad",
  "--disable-component-extensions-with-background-pages",
  "--disable-component-update",
  "--disable-default-apps",
  "--disable-extensions",
  "--disable-sync",
  "--no-first-run",
  "--password-store=basic",
  "--use-mock-keychain",
  // A popup then meets the same rules as any page, and is reported if they block it.
  "--disable-popup-blocking",
  "--allow-pre-commit-input",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-gpu",
  "--disable-prompt-on-repost",
  "--enable-automation",
  "--mute-audio",
];

const PREFERENCES = {
  alternate_error_pages: { enabled: false },
  autofill: { credit_card_enabled: false, profile_enabled: false },
  credentials_enable_service: false,
  net: { network_prediction_options: 2 },
  // Without this, a mailto: link starts the desktop's mail program.
  policy: {
    url_blocklist: ["*"],
    url_allowlist: SCHEMES.map((scheme) => `${scheme}:*`),
  },
  printing: { enabled: false },
  profile: { password_manager_leak_detection: false },
  safebrowsing: { enabled: false },
  search: { suggest_enabled: false },
  translate: { enabled: false },
};

/** The fresh profile's `Preferences` file, for what no flag can set. */
export function preferences(): string {
  const bodies = privateCa(platform)?.match(/(?<=BEGIN CERTIFICATE-----)[^-]+/g) ?? [];
  const certificates = { ca_certificates: bodies.map((body) => body.replace(/\s/g, "")) };
  return JSON.stringify({ ...PREFERENCES, certificates });
}

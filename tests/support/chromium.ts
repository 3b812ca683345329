/** Real Chromium, as a person at the console uses it. */
import assert from "node:assert/strict";
import axe from "axe-core";
import puppeteer from "puppeteer-core";
import { findProgram } from "./needs.ts";
import { eventually } from "./project.ts";

const SCREENS = { phone: { width: 360, height: 740 }, desktop: { width: 1100, height: 720 } };
/** A folder for a picture of each page that is audited. */
const PICTURES = Deno.env.get("TOOLCLAD_SCREENSHOTS");

async function personAt(page) {
  const [requests, complaints] = [[] as string[], [] as string[]];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    if (!message.text().startsWith("Failed to load resource")) complaints.push(message.text());
  });
  await page.setViewport(SCREENS.desktop);
  const text = (selector = "body"): Promise<string> =>
    page.$eval(selector, (node) => node.innerText).catch(() => "");
  const sees = (pattern: RegExp, selector?: string) =>
    eventually(async () => pattern.test(await text(selector))).catch(async () =>
      assert.fail(`${pattern} is not in:\n${await text()}\n${complaints.join("\n")}`)
    );
  return {
    page,
    requests,
    /** The script's errors, and whatever the page's policy blocked. */
    complaints,
    text,
    sees,
    click: (name: string, role = "button", within = "") =>
      page.locator(`${within} ::-p-aria([name="${name}"][role="${role}"])`.trim()).click(),
    /** Presses Tab until the control with this text has the focus. */
    async tabTo(label: string) {
      const focused = () =>
        page.evaluate(() =>
          (document.activeElement.labels?.[0] ?? document.activeElement).innerText
        );
      for (let presses = 0; await focused() !== label; presses++) {
        assert.ok(presses < 40, `Tab does not reach ${label}`);
        await page.keyboard.press("Tab");
      }
    },
    /** Holds the page to axe-core's rules, in the dark on a phone and in the light on a desktop. */
    async audit(name: string) {
      if (await page.evaluate("!window.axe")) await page.evaluate(axe.source);
      for (const [screen, size] of Object.entries(SCREENS)) {
        const value = screen === "phone" ? "dark" : "light";
        await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
        await page.setViewport(size);
        if (PICTURES) {
          await page.screenshot({ path: `${PICTURES}/${name}-${screen}.png`, fullPage: true });
        }
        const found = await page.evaluate(async () => ({
          violations: (await globalThis.axe.run({ preload: false })).violations
            .map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join()}`),
          overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
        }));
        assert.deepEqual(
          found,
          { violations: [], overflow: 0 },
          `${name}, ${screen}: ${JSON.stringify(found)}`,
        );
      }
    },
  };
}

/** Declare it with `await using`. It resolves no name, so it can reach only loopback. */
export async function startChromium() {
  const browser = await puppeteer.launch({
    executablePath: findProgram("chromium"),
    args: [
      ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
    timeout: 120_000,
  });
  return {
    /** Someone with cookies of their own. */
    person: async () => personAt(await (await browser.createBrowserContext()).newPage()),
    [Symbol.asyncDispose]: () => browser.close(),
  };
}

/** Finds the element that a `selector` argument means. */
import { quoted } from "../../core/text.ts";
import { documentOf, type ElementHandle, type Node, type Page } from "./puppeteer.ts";

const ADDRESS = /^\s*ref=\d+\s*$/;

/** Numbers are never used twice, so an old address cannot come to mean another element. */
export class Elements {
  readonly #byAddress = new Map<string, Node>();
  readonly #byIdentity = new Map<string, string>();
  #document: unknown;
  #count = 0;

  /** The same element keeps the same address for as long as its page is shown. */
  addressOf(page: Page, node: Node): string {
    this.#follow(page);
    const identity = `${node.loaderId} ${node.backendNodeId}`;
    const address = this.#byIdentity.get(identity) ?? `ref=${++this.#count}`;
    this.#byIdentity.set(identity, address);
    this.#byAddress.set(address, node);
    return address;
  }

  /** Every match, and at least one. */
  async findAll(page: Page, selector: string): Promise<ElementHandle[]> {
    if (ADDRESS.test(selector)) return [await this.find(page, selector)];
    const found = await page.$$(selector, { isolate: false }).catch(explainSelector(selector));
    return found.length > 0 ? found : noMatch(selector);
  }

  /** The first match. */
  async find(page: Page, selector: string): Promise<ElementHandle> {
    if (!ADDRESS.test(selector)) {
      return await page.$(selector).catch(explainSelector(selector)) ?? noMatch(selector);
    }
    this.#follow(page);
    const node = this.#byAddress.get(selector.trim());
    const element = await node?.elementHandle().catch(() => null);
    const current = element && documentOf(element.frame) === node?.loaderId &&
      await element.evaluate((element) => element?.isConnected);
    if (current) return element;
    throw new Error(`${quoted(selector)} is not on the page; take a new snapshot`);
  }

  #follow(page: Page): void {
    if (documentOf(page.mainFrame()) === this.#document) return;
    this.#document = documentOf(page.mainFrame());
    this.#byAddress.clear();
    this.#byIdentity.clear();
  }
}

function noMatch(selector: string): never {
  throw new Error(`no element matches ${quoted(selector)}`);
}

/** For a `catch`: puts the browser's complaint about a selector plainly. */
export function explainSelector(selector: string): (thrown: Error) => never {
  return (thrown) => {
    const invalid = /not a valid selector/.test(`${thrown.message} ${thrown.cause}`);
    throw invalid ? new Error(`${quoted(selector)} is not a valid CSS selector`) : thrown;
  };
}

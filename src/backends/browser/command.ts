import type { ArgValues } from "../../core/args/spec.ts";
import type { Table } from "../../core/data.ts";
import type { Elements } from "./elements.ts";
import type { ExtractMode } from "./keys.ts";
import type { Page } from "./puppeteer.ts";
import type { Tabs } from "./tabs.ts";

/** What one command works with. */
export interface Call {
  readonly args: ArgValues;
  /** The active tab. */
  readonly page: Page;
  readonly tabs: Tabs;
  readonly elements: Elements;
  readonly extractMode: ExtractMode;
  readonly maxBytes: number;
  readonly signal: AbortSignal;
}

/**
 * Returns the command's own part of the result. Arguments reach the page only as the arguments of
 * fixed functions. Those are sent as source text, so they use nothing from outside themselves.
 */
export type Command = (call: Call) => Promise<Table<unknown> | void>;

/** A manifest may give an argument another type, or make it optional. */
export function text({ args }: Call, name: string): string {
  return String(args[name] ?? "");
}

import type { ArgValues } from "../../core/args/spec.ts";
import type { Table } from "../../core/data.ts";
import { quoted } from "../../core/text.ts";
import type { Elements } from "./elements.ts";
import type { ExtractMode } from "./keys.ts";
import type { ElementHandle, Page } from "./puppeteer.ts";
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
  /** Says that the result may be incomplete. */
  warn(sentence: string): void;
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

/** The element that the `selector` argument names. */
export function target(call: Call): Promise<ElementHandle> {
  return call.elements.find(call.page, text(call, "selector"));
}

/** Fails the command for what is wrong with its target. */
export function fail(call: Call, why: string): never {
  throw new Error(`${quoted(text(call, "selector"))} ${why}`);
}

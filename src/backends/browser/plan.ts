import { itemsOf } from "../../core/data.ts";
import type { Scope } from "../../core/net/scope.ts";
import type { Launch } from "../../process/launch.ts";
import type { Planning } from "../backend.ts";
import type { BackendRequest } from "../runner.ts";
import type { BrowserConfig, BrowserSection } from "./keys.ts";
import type { BrowserSpec } from "./spec.ts";

export interface BrowserRequest extends BackendRequest {
  /** `argv` is the operator's `[browser] executable`, or empty to look for Chromium on PATH. */
  readonly launch: Launch;
  readonly section: BrowserSection;
  /** The operator's scope file, if there is one: its blocked rules and `allow_internal`. */
  readonly scope: Scope | undefined;
}

export function planBrowser(
  { section }: BrowserSpec,
  planning: Planning<BrowserConfig>,
): BrowserRequest {
  const launch = planning.launch(itemsOf(planning.config?.executable), {});
  return { section, launch, scope: planning.scope() };
}

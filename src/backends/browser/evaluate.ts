import type { Table } from "../../core/data.ts";
import { type Call, text } from "./command.ts";

/** What JSON cannot hold would come back as `{}` or `null`, so the page spells it out first. */
function toJson(value: unknown): string | undefined {
  return JSON.stringify(value, (_, item) => {
    const kind = Object.prototype.toString.call(item).slice(8, -1);
    const unwritable = typeof item === "number" && !Number.isFinite(item);
    if (unwritable || ["BigInt", "RegExp", "Error", "DOMException"].includes(kind)) {
      return String(item);
    }
    if (typeof item !== "object" || item === null || kind === "Object") return item;
    if (typeof item.nodeType === "number") return item.outerHTML ?? item.textContent;
    return typeof item[Symbol.iterator] === "function" ? [...item] : item;
  });
}

export async function executeJs(call: Call): Promise<Table<unknown>> {
  const handle = await call.page.evaluateHandle(text(call, "expression"));
  try {
    return { value: JSON.parse(await handle.evaluate(toJson) ?? "null") };
  } finally {
    await handle.dispose();
  }
}

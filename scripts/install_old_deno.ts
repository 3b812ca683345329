/** Installs the fallback's runtime ahead of the tests, which otherwise skip it. */
import { ensureOldDeno } from "./build/old_deno.ts";

console.log(await ensureOldDeno());

// The npm build swaps this one import for `./node.ts`.
export { platform } from "./deno.ts";

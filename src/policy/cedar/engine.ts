// The one place that names the engine's package, so that a bundler can put another build here.

/** The Cedar engine. */
export type Cedar = typeof import("@cedar-policy/cedar-wasm/nodejs");

/** Loads the engine, which is several megabytes of WebAssembly. */
export function loadCedar(): Promise<Cedar> {
  return import("@cedar-policy/cedar-wasm/nodejs");
}

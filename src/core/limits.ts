/** Bounds far above real use, past which input is refused at once. The docs list them. */
export const LIMITS = {
  /** A manifest, scope, configuration, secrets or policy file. */
  fileBytes: 1_048_576,
  /** Tables and lists within each other in such a file. */
  nesting: 64,
  /** Arguments that one tool declares, or that one call sends. */
  args: 256,
  /** One value, unless `max_length` says otherwise. */
  valueBytes: 32_768,
  /** One `json` value, unless `max_length` and `max_depth` say otherwise. */
  jsonBytes: 262_144,
  jsonDepth: 32,
  /** The most that `max_length` and `max_items` may say. */
  maxLength: 4_194_304,
  maxItems: 10_000,
  /** The most that a cap on output may say. */
  outputBytes: 1_073_741_824,
  /** Programs in one pipe. */
  stages: 16,
  /** A pattern's own text. */
  patternLength: 8192,
  /** Any timeout: timers cannot count much further. */
  seconds: 2_000_000,
} as const;

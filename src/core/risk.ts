import { STRING } from "./toml/key_spec.ts";

/** From least to most. */
export const RISK_TIERS = ["low", "medium", "high", "critical"] as const;

/** How much harm a tool can do. `high` and `critical` need approval. */
export type RiskTier = typeof RISK_TIERS[number];

export const RISK_TIER_KEY = {
  ...STRING,
  values: RISK_TIERS,
  default: "low",
  help: "high and critical need approval.",
} as const;

export function higherTier(one: RiskTier, other: RiskTier): RiskTier {
  return RISK_TIERS.indexOf(one) > RISK_TIERS.indexOf(other) ? one : other;
}

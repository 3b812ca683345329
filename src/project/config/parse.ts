import { checkGrants } from "../../backends/http/grants.ts";
import { checkServer } from "../../backends/mcp/spec.ts";
import { checkTypes } from "../../core/args/custom_types.ts";
import { checkValue } from "../../core/toml/check_keys.ts";
import { collectFindings } from "../../core/toml/findings.ts";
import { parseToml } from "../../core/toml/parse.ts";
import type { Source } from "../../core/toml/source.ts";
import { checkEvidenceConfig } from "./evidence.ts";
import { checkHosts } from "../../hosts/check.ts";
import { checkApprovals } from "./approvals.ts";
import { type Config, CONFIG_KEYS } from "./keys.ts";
import { checkRoots } from "./roots.ts";
import { checkRuntime } from "./runtime.ts";
import { checkSecrets } from "./secrets.ts";
import { checkState } from "./state.ts";

/** Parses and checks `toolclad.toml`. Its paths are left as they were written. */
export function parseConfig(source: Source): Config {
  const data = parseToml(source, "invalid_config");
  const findings = collectFindings(source);
  const { error } = findings;
  const check = { findings, document: "toolclad.toml" };
  const config = checkValue(CONFIG_KEYS, data, [], check) as Config;
  checkTypes(config.types ?? {}, error);
  checkEvidenceConfig(config, error);
  checkRoots(config.roots ?? {}, error);
  checkRuntime(config.runtime ?? {}, error);
  for (const [name, server] of Object.entries(config.mcp?.servers ?? {})) {
    checkServer(name, server, error);
  }
  checkSecrets(config.secrets ?? {}, error);
  if (config.http) checkGrants(config.http, error);
  if (config.ssh || config.hosts || config.host_groups) checkHosts(config, error);
  checkApprovals(config, error);
  checkState(config.state, error);
  findings.settle("invalid_config");
  return config;
}

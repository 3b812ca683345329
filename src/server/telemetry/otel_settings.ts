/** The standard `OTEL_*` variables. */
import { ToolCladError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";

export interface TraceSettings {
  readonly url: string;
  readonly headers: Record<string, string>;
  readonly resource: Record<string, string>;
  readonly delayMs: number;
  /** The part of traces that is kept, and whether the caller's own choice comes first. */
  readonly ratio: number;
  readonly parentBased: boolean;
}

type Env = (name: string) => string | undefined;

function refuse(message: string): never {
  throw new ToolCladError("invalid_config", message);
}

function pairs(env: Env, name: string): Record<string, string> {
  const entries = (env(name) ?? "").split(",").filter((pair) => pair.trim() !== "").map((pair) => {
    try {
      const [, key, value] = /^\s*([^=\s]+)\s*=(.*)$/.exec(pair)!;
      return [key, decodeURIComponent(value!.trim())];
    } catch {
      refuse(`${name} must be KEY=VALUE pairs between commas, with the values percent-encoded`);
    }
  });
  return Object.fromEntries(entries);
}

function sampling(env: Env): Pick<TraceSettings, "ratio" | "parentBased"> {
  const name = env("OTEL_TRACES_SAMPLER") || "parentbased_always_on";
  const [, parent, kind] = /^(parentbased_)?(always_on|always_off|traceidratio)$/.exec(name) ??
    refuse(
      `OTEL_TRACES_SAMPLER is ${
        quoted(name)
      }: use always_on, always_off or traceidratio, with or without parentbased_`,
    );
  const ratio = kind === "traceidratio"
    ? Number(env("OTEL_TRACES_SAMPLER_ARG") || 1)
    : Number(kind === "always_on");
  if (!(ratio >= 0 && ratio <= 1)) refuse("OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1");
  return { ratio, parentBased: parent !== undefined };
}

/** `undefined` unless traces are asked for. Throws for settings that cannot be honoured. */
export function traceSettings(env: Env): TraceSettings | undefined {
  const exporters = env("OTEL_TRACES_EXPORTER");
  const base = env("OTEL_EXPORTER_OTLP_ENDPOINT") || (exporters && "http://localhost:4318");
  const url = env("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") ||
    (base && `${base.replace(/\/$/, "")}/v1/traces`);
  const off = env("OTEL_SDK_DISABLED")?.toLowerCase() === "true" ||
    (exporters && !exporters.includes("otlp"));
  if (!url || off) return undefined;
  if (
    (env("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") || env("OTEL_EXPORTER_OTLP_PROTOCOL")) === "grpc"
  ) {
    refuse(
      "OTLP is sent over HTTP and not gRPC: name the collector's HTTP port (4318), and http/json",
    );
  }
  if (!/^https?:\/\//.test(url)) refuse("the OTLP endpoint must start with http:// or https://");
  const service = env("OTEL_SERVICE_NAME");
  return {
    url,
    headers: {
      ...pairs(env, "OTEL_EXPORTER_OTLP_HEADERS"),
      ...pairs(env, "OTEL_EXPORTER_OTLP_TRACES_HEADERS"),
    },
    resource: {
      "service.name": "toolclad",
      ...pairs(env, "OTEL_RESOURCE_ATTRIBUTES"),
      ...service && { "service.name": service },
    },
    delayMs: Number(/^\d{1,8}$/.exec(env("OTEL_BSP_SCHEDULE_DELAY") ?? "")?.[0] ?? 5000),
    ...sampling(env),
  };
}

import { secretName } from "../../core/template/placeholders.ts";
import { redactValues } from "../../output/redact/values.ts";
import type { Backend } from "../backend.ts";
import { grantText } from "./grants.ts";
import { HTTP_KEYS, type HttpConfig } from "./keys.ts";
import { bodyText, buildRequest, type HttpRequest } from "./plan.ts";
import { compileRequest, type RequestTemplate } from "./spec.ts";

export const http: Backend<typeof HTTP_KEYS, RequestTemplate, HttpRequest, HttpConfig> = {
  name: "http",
  help: "Sends one HTTP request.",
  keys: HTTP_KEYS,
  mode: "oneshot",
  startsNoProgram: true,
  network: "fixed_host",
  compile: compileRequest,
  plan: (template, { operation, args, secret, config }) =>
    buildRequest(template, { args: operation.args, values: args.values, secret }, config),
  describe: ({ method, section, grant }) => ({
    command: `${method} ${section.url}${grantText(grant)}`,
  }),
  preview: ({ method, url, headers, body }, { redactor }) => ({
    http_method: method,
    http_url: redactor.text(url),
    http_headers: redactValues(headers, redactor),
    ...body !== undefined && { http_body: redactor.text(bodyText(body)) },
  }),
  needs: ({ used }) => ({ secrets: [...used].flatMap((name) => secretName(name) ?? []) }),
  load: () => import("./run.ts"),
};

import { Draft } from "../../../src/authoring/import/draft.ts";
import { openApiCandidates } from "../../../src/authoring/import/openapi/mod.ts";
import { buildRequest } from "../../../src/backends/http/plan.ts";
import { checkArgs } from "../../../src/core/args/validate.ts";
import { compileManifest } from "../../../src/manifest/compile.ts";

export const documentWith = (paths, rest = {}) => ({
  openapi: "3.1.0",
  servers: [{ url: "https://api.example.com" }],
  paths,
  ...rest,
});

/** Imports one operation. `send` builds the request that a call would make, and sends nothing. */
export function imported(operation, { path = "/x", method = "post", options = {}, ...rest } = {}) {
  const { item, ...document } = rest;
  const paths = { [path]: { ...item, [method]: operation } };
  const draft = new Draft();
  const text = openApiCandidates(documentWith(paths, document), options)[0].write(draft);
  const contract = compileManifest(text);
  const check = (args) =>
    checkArgs(contract.operations[0], args, { scope: () => undefined, locate: (path) => path });
  return {
    text,
    manifest: contract.manifest,
    notes: [...draft.notes].join("\n"),
    accepts: (args) => check(args).problems.length === 0,
    send(args = {}) {
      const { values, problems } = check(args);
      if (problems.length > 0) throw new Error(problems[0].message);
      const secret = (name) => `<${name}>`;
      return buildRequest(contract.spec, { args: contract.args, values, secret });
    },
  };
}

export const jsonBody = (schema, required = true) => ({
  requestBody: { required, content: { "application/json": { schema } } },
});

/** An operation whose body has the one required key `v`. */
export const withValue = (schema, rest = {}) =>
  imported(jsonBody({ type: "object", required: ["v"], properties: { v: schema } }), rest);

/** What an operation answers with. */
import { attempt, type Node, nodeOf, resolved } from "../source.ts";
import { isBinaryMedia, jsonMedia } from "./media.ts";

const MOST_HEADERS = 10;
/** These describe the transfer, or hold a credential. */
const NOT_RETURNED =
  /^(?:content-(?:type|length|encoding)|set-cookie|authorization|access-control-.*)$/;

export interface Answers {
  readonly format: "json" | "binary" | "text";
  /** The JSON type to ask for. */
  readonly accept: string | undefined;
  /** Keys of `[http]`. */
  readonly keys: object;
}

export function answersOf(document: Node, operation: Node): Answers {
  const all = Object.entries(nodeOf(operation.responses))
    .map(([status, each]) => ({ status, ...nodeOf(attempt(() => resolved(document, each))) }));
  const having = (pattern: RegExp): Node[] => all.filter(({ status }) => pattern.test(status));
  // Where nothing else is promised, a redirect is the answer, as it is for a download's link.
  const redirects = having(/^2/).length > 0 ? [] : having(/^30[12378]$/);
  const good = [...having(/^2/), ...redirects];
  const offers = good.map(({ content }) => Object.keys(nodeOf(content))).filter((t) =>
    t.length > 0
  );
  const asJson = offers.map(jsonMedia);
  const accept = asJson.includes(undefined) || redirects.length > 0 ? undefined : asJson[0];
  const isBinary = offers.length > 0 && offers.every((types) => types.every(isBinaryMedia));
  const headers = [
    ...redirects.length > 0 ? ["location"] : [],
    ...good.flatMap(({ headers }) => Object.keys(nodeOf(headers))).map((name) =>
      name.toLowerCase()
    ),
  ].filter((name) => /^[\w-]+$/.test(name) && !NOT_RETURNED.test(name));
  return {
    format: accept ? "json" : isBinary ? "binary" : "text",
    accept,
    keys: {
      ...redirects.length > 0 &&
        { success_status: [200, ...redirects.map((r) => Number(r.status))] },
      ...headers.length > 0 && { response_headers: [...new Set(headers)].slice(0, MOST_HEADERS) },
    },
  };
}

/** The places of an HTTP request that parameters and secrets are put into. */
import { quoted } from "../../../core/text.ts";
import { Inexpressible } from "../source.ts";

const COOKIE_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export class RequestParts {
  /** For each name in the path's template, the text that replaces it. */
  readonly path = new Map<string, string>();
  readonly query = new Map<string, string>();
  /** More keys of `[http]` itself. */
  readonly keys: Record<string, unknown> = {};
  readonly encodings = new Map<string, object>();
  readonly #headers = new Map<string, [name: string, value: string]>();
  readonly #cookies = new Map<string, string>();

  has(location: string, name: string): boolean {
    if (location === "header") return this.#headers.has(name.toLowerCase());
    return location === "query"
      ? this.query.has(name)
      : location === "cookie" && this.#cookies.has(name);
  }

  put(location: string, name: string, value: string): void {
    if (this.has(location, name)) {
      throw new Inexpressible(`two values would be sent as the ${location} key ${quoted(name)}`);
    }
    if (location === "path") this.path.set(name, value);
    else if (location === "query") this.query.set(name, value);
    else if (location === "header") this.#headers.set(name.toLowerCase(), [name, value]);
    else if (location === "cookie" && COOKIE_NAME.test(name)) this.#cookies.set(name, value);
    else throw new Inexpressible(`${quoted(name)} cannot be sent in ${quoted(location)}`);
  }

  /** Notes how an argument is written, unless that says nothing. */
  encode(arg: string, encoding: object): void {
    if (Object.values(encoding).some((value) => value !== undefined)) {
      this.encodings.set(arg, encoding);
    }
  }

  headers(): [string, string][] {
    const cookies = [...this.#cookies].map(([name, value]) => `${name}=${value}`).join("; ");
    if (cookies !== "" && this.has("header", "Cookie")) {
      throw new Inexpressible("it has both cookies and a Cookie header");
    }
    return [...this.#headers.values(), ...cookies ? [["Cookie", cookies] as [string, string]] : []];
  }

  /** The path's template with its parameters renamed. No other brace survives as a placeholder. */
  fillPath(template: string): string {
    if (!template.startsWith("/")) throw new Inexpressible("its path does not start with '/'");
    if (/^[^?#]*\/(?:\.|%2e){2}(?:[/?#]|$)/i.test(template)) {
      throw new Inexpressible("its path climbs with '..'");
    }
    return template.replace(/#[^]*/, "").replace(/\{([^{}]*)\}|[{}\\]|[^!-~]/gu, (text, name) => {
      if (name === undefined) return percentEncoded(text);
      const filled = this.path.get(name);
      if (filled !== undefined) return filled;
      throw new Inexpressible(`its path has the undeclared parameter ${quoted(name)}`);
    });
  }
}

function percentEncoded(text: string): string {
  return encodeURIComponent(text.replace(/\p{Cs}/gu, "\ufffd"));
}

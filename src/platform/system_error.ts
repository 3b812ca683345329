import { ToolCladError } from "../core/errors.ts";
import { SystemError } from "./interface.ts";

/** One wording for each code, since the runtimes each have their own. */
const DESCRIPTIONS: Readonly<Record<string, string>> = {
  E2BIG: "argument list too long",
  EACCES: "permission denied",
  EADDRINUSE: "address already in use",
  EADDRNOTAVAIL: "not an address of this machine",
  EBADF: "bad file descriptor",
  EBADPORT: "the Fetch standard bars this port",
  EBUSY: "resource busy",
  ECERT: "certificate not trusted (name a private CA in TOOLCLAD_CA_FILE)",
  ECERTEXPIRED: "certificate expired or not yet valid",
  ECERTNAME: "certificate is for another name",
  ECONNREFUSED: "connection refused",
  ECONNRESET: "connection closed early",
  EENCODING: "the body has a Content-Encoding other than one of gzip, deflate and br",
  EDECODE: "the compressed body is damaged",
  EDQUOT: "disk quota exceeded",
  EEXIST: "file already exists",
  EFBIG: "file too large",
  EHOSTUNREACH: "host unreachable",
  EINVAL: "invalid argument",
  EIO: "input/output error",
  EISDIR: "is a directory",
  ELOOP: "too many levels of symbolic links",
  EMFILE: "too many open files",
  ENAMETOOLONG: "file name too long",
  ENETUNREACH: "network unreachable",
  ENOENT: "no such file or directory",
  ENOSPC: "no space left on device",
  ENOTDIR: "not a directory",
  ENOTEMPTY: "directory not empty",
  ENOTFOUND: "name not found",
  ENXIO: "no such device or address",
  EPERM: "operation not permitted",
  EPROTO: "not a valid HTTP response",
  EPROXY: "the proxy refused the connection",
  EROFS: "read-only file system",
  ETIMEDOUT: "timed out",
  ETLS: "TLS handshake failed",
  ETXTBSY: "text file busy",
  EXDEV: "cross-device link",
};

/** The error for `code` about a path or host. `detail` describes a code that has no wording. */
export function systemError(code: string, subject: string, detail: string = code): SystemError {
  return new SystemError(code, `${DESCRIPTIONS[code] ?? detail}: ${subject}`);
}

/** The refusal for something that Deno's permissions do not cover. */
export function notGranted(access: string, flag: string): ToolCladError {
  return new ToolCladError(
    "permission_missing",
    `Deno has not granted ${access}: run again with ${flag}`,
  );
}

export type Translate = (thrown: unknown, subject: string) => Error;

export interface Guards {
  attempt<T>(subject: string, call: () => T): T;
  attemptAsync<T>(subject: string, call: () => Promise<T>): Promise<T>;
}

/** Wrappers that throw a runtime's errors in their translated form. */
export function guards(translate: Translate): Guards {
  return {
    attempt(subject, call) {
      try {
        return call();
      } catch (thrown) {
        throw translate(thrown, subject);
      }
    },
    async attemptAsync(subject, call) {
      try {
        return await call();
      } catch (thrown) {
        throw translate(thrown, subject);
      }
    },
  };
}

/** Makes a call that is expected to fail. Capturing each error's stack would cost more than the call. */
export function withoutStackTrace<Result>(call: () => Result): Result {
  const { stackTraceLimit } = Error;
  // Unlike an assignment, this does not throw where the built-ins are frozen.
  Reflect.set(Error, "stackTraceLimit", 0);
  try {
    return call();
  } finally {
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  }
}

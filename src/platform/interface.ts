/** All that toolclad needs from a runtime on the path of a plain call. */

/** A failed system call, with the same `code` (`ENOENT`) and message on every runtime. */
export class SystemError extends Error {
  override name = "SystemError";
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** Whether a system call failed with one of these codes. */
export function failedWith(thrown: unknown, ...codes: string[]): boolean {
  return thrown instanceof SystemError && codes.includes(thrown.code);
}

export type FileKind = "file" | "dir" | "symlink" | "other";

export interface FileInfo {
  readonly kind: FileKind;
  readonly size: number;
  /** Permission bits and owner; absent on Windows. */
  readonly mode: number | undefined;
  readonly uid: number | undefined;
  readonly inode: number | undefined;
  readonly modifiedMs: number;
}

export interface OpenFile {
  info(): FileInfo;
  /** Reads up to `length` bytes from `position`; fewer only at the end of the file. */
  read(position: number, length: number): Uint8Array;
  /** Writes all of it, at the end of the file. */
  append(bytes: Uint8Array): void;
  truncate(size: number): void;
  sync(): Promise<void>;
  close(): void;
}

/** Files. Small operations are synchronous, which is faster; each throws a `SystemError`. */
export interface Files {
  /** Follows links. `undefined` if nothing is there. */
  stat(path: string): FileInfo | undefined;
  /** Does not follow a final link. `undefined` if nothing is there. */
  lstat(path: string): FileInfo | undefined;
  realPath(path: string): string;
  readLink(path: string): string;
  read(path: string): Uint8Array;
  readAsync(path: string): Promise<Uint8Array>;
  /** Sorted by name. */
  list(dir: string): { name: string; kind: FileKind }[];
  /** Mode 0700 by default. Without `recursive`, fails with `EEXIST` if anything is there. */
  makeDir(path: string, options?: { recursive?: boolean; mode?: number }): void;
  /** Makes a new file, 0600 by default. Fails with `EEXIST` if anything is there, a link too. */
  create(path: string, data: Uint8Array | string, mode?: number): void;
  createAsync(path: string, data: Uint8Array, mode?: number): Promise<void>;
  /** `append` also reads, and makes the file with mode 0600 if it is missing. */
  open(path: string, access: "read" | "append"): OpenFile;
  rename(from: string, to: string): void;
  chmod(path: string, mode: number): void;
  /** Removes a file, a link or an empty folder. */
  remove(path: string): void;
  /** Removes whatever is there, if anything is. */
  removeTree(path: string): Promise<void>;
}

export type Signal = "SIGINT" | "SIGTERM" | "SIGHUP" | "SIGKILL";

export interface SpawnOptions {
  /** An absolute path. */
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** The whole environment: nothing is inherited. */
  readonly env: Readonly<Record<string, string>>;
  readonly stdin: "null" | "piped";
  /** Set if neither listener keeps a chunk, so that its memory can take the next one. */
  readonly borrowsChunks?: boolean | undefined;
  readonly onStdout: (chunk: Uint8Array) => void;
  readonly onStderr: (chunk: Uint8Array) => void;
}

/** A program that leads a new session and process group. */
export interface Child {
  readonly pid: number;
  /** Settles when the program itself has ended, whoever still holds its pipes. Never rejects. */
  readonly exited: Promise<{ code: number | null; signal: string | null }>;
  /** Settles when stdout and stderr have both ended, or after `release`. Never rejects. */
  readonly drained: Promise<void>;
  /** Writes to a piped stdin. A reader that has gone is no error. */
  write(bytes: Uint8Array): Promise<void>;
  closeStdin(): void;
  /** Stops reading and frees the pipes. */
  release(): void;
}

export interface FetchOptions {
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array | undefined;
  /** A Unix socket to dial in place of the URL's host. */
  readonly socket?: string | undefined;
  /** PEM: one more authority to trust, and a client certificate with its key. */
  readonly tls?: {
    readonly ca?: string | undefined;
    readonly cert?: string | undefined;
    readonly key?: string | undefined;
  } | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Platform {
  /** Such as `deno 2.9.6`. */
  readonly runtime: string;
  readonly os: "linux" | "darwin" | "windows" | "other";
  readonly pid: number;
  readonly args: readonly string[];
  /** The argv that starts this same toolclad again, with absolute paths. */
  selfCommand(): string[];
  uid(): number | undefined;
  cwd(): string;
  tempDir(): string;
  env(name: string): string | undefined;
  /** Flushes stdout and stderr, then ends the process. */
  exit(code: number): Promise<never>;
  /** Returns a function that stops listening. Listening keeps no process alive. */
  onSignal(signal: Exclude<Signal, "SIGKILL">, handler: () => void): () => void;

  /** For a long-lived process that is toolclad's own, on a runtime where size slows each spawn. */
  keepMemorySmall?(): Promise<void>;

  /** A closed pipe ends the program quietly. */
  writeStdout(data: string | Uint8Array): void;
  writeStderr(text: string): void;
  /** Standard input, chunk by chunk. Leaving the loop early leaves it open for the next reader. */
  readStdin(): AsyncIterable<Uint8Array>;
  isTerminal(stream: "stdin" | "stdout" | "stderr"): boolean;

  readonly files: Files;

  /** Rejects with a `SystemError` if the program cannot be started. */
  spawn(options: SpawnOptions): Promise<Child>;
  /** Signals a process, or with a negative id a group. False if there is none. 0 only probes. */
  kill(pid: number, signal: Signal | 0): boolean;

  /** Every address of a name, as the system's resolver gives it to a child. */
  resolveHost(host: string): Promise<string[]>;
  resolveTxt(name: string): Promise<string[]>;
  /**
   * Never follows a redirect. Honours the proxy variables and `TOOLCLAD_CA_FILE`, and decodes the
   * body's content encoding. Rejects with a `SystemError` that gives the cause.
   */
  fetch(url: string, options?: FetchOptions): Promise<Response>;

  /** A timer beside a running program: alone, it may not keep the process alive. Gives what clears it. */
  startTimer(run: () => void, ms: number): () => void;

  /** Lower-case hex. For small inputs. */
  sha256(data: Uint8Array | string): string;
  /** Lower-case hex. Leaves the event loop free when the input is large. */
  sha256Async(data: Uint8Array): Promise<string>;
  randomHex(bytes: number): string;
  /** `node:crypto`, loaded on first use since it is slow to load on Deno. */
  nodeCrypto(): typeof import("node:crypto");
}

/** Where the parse worker's entry is. A build replaces this file to point at its own copy. */
export const PARSE_WORKER_URL: URL = new URL("./parse_worker.ts", import.meta.url);

import { jsonEscape } from "../core/text.ts";
import { openWriteQueue } from "../platform/write_queue.ts";

type Fields = Readonly<Record<string, unknown>>;

export interface Log
  extends Record<"info" | "warn" | "error", (event: string, of?: Fields) => void> {
  flushed(): Promise<void>;
}

/** Past this, nobody is reading: lines are counted and dropped, so that the server goes on. */
const MOST_BACKLOG = 1024 * 1024;
const MOST_CHARACTERS = 4000;
/** A line waits this long for others, so that writing it never delays the reply that it is about. */
const GATHER_MS = 10;

function clip(_key: string, value: unknown): unknown {
  const long = typeof value === "string" && value.length > MOST_CHARACTERS;
  return long ? `${value.slice(0, MOST_CHARACTERS)}...` : value;
}

/** JSON lines on stderr, in ASCII, so that no caller's text can disguise a line on a terminal. */
export function openLog(): Log {
  const queue = openWriteQueue("stderr");
  let dropped: number | undefined;
  let gathered = "";
  let timer: ReturnType<typeof setTimeout> | undefined;
  const flushed = (): Promise<void> => {
    clearTimeout(timer);
    if (gathered !== "") queue.write(gathered);
    gathered = "";
    return queue.flushed();
  };
  const at = (level: string) => (event: string, fields?: Fields): void => {
    if (queue.backlog() + gathered.length > MOST_BACKLOG) {
      return void (dropped = (dropped ?? 0) + 1);
    }
    const entry = { time: new Date().toISOString(), level, event, ...fields, dropped };
    dropped = undefined;
    const line = JSON.stringify(entry, clip).replace(/[^ -~]/g, jsonEscape);
    if (gathered === "") timer = setTimeout(flushed, GATHER_MS);
    gathered += `${line}\n`;
  };
  return { info: at("info"), warn: at("warn"), error: at("error"), flushed };
}

const RARELY_MS = 10_000;

/** For what can happen thousands of times a second: a line at once, and then one now and again. */
export function rarely(write: Log["warn"]): Log["warn"] {
  let next = 0;
  return (event, fields) => {
    if (performance.now() < next) return;
    next = performance.now() + RARELY_MS;
    write(event, fields);
  };
}

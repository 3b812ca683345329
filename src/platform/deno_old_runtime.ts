/** Gives Deno 1.41 the Node globals that Deno 2 has. The bundle loads this only there. */
import { Buffer } from "node:buffer";
import { createRequire } from "node:module";
import process from "node:process";
import { clearImmediate, setImmediate } from "node:timers";

Object.assign(process, { getBuiltinModule: createRequire("file:///") });
Object.assign(globalThis, { Buffer, clearImmediate, global: globalThis, process, setImmediate });

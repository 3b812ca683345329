/** Deno 1.41 closes a whole socket when its sending side is ended, and so loses the answer. */
import { Socket } from "node:net";

type Handle = Record<symbol, { closeWrite?(): Promise<void> } | undefined>;

/** Makes sockets with `allowHalfOpen` keep that promise. It changes nothing on other runtimes. */
export function mendHalfClose(): void {
  if (typeof Deno === "undefined" || !Deno.version.deno.startsWith("1.")) return;
  const closeWhole = Socket.prototype._final;
  Socket.prototype._final = function (this: Socket & { _handle?: Handle }, done) {
    if (this.allowHalfOpen && this.connecting) {
      return void this.once("connect", () => this._final(done));
    }
    const handle = this._handle ?? {};
    const connection = Object.getOwnPropertySymbols(handle).map((key) => handle[key])
      .find((value) => value?.closeWrite);
    if (!this.allowHalfOpen || !connection) return closeWhole.call(this, done);
    connection.closeWrite!().then(() => done(), done);
  };
}

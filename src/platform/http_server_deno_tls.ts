/**
 * TLS on a connection that has been accepted already. Deno can start it only in a listener, and cannot
 * close such a connection before its handshake has ended, so a silent client would hold it for ever.
 * The bytes are therefore relayed, still encrypted, to a listener on loopback that takes one connection.
 */
import type { HttpAddress } from "./http_server_listener.ts";

type Tls = NonNullable<HttpAddress["tls"]>;

/** Throws if the certificate and the key cannot be used. */
export function listenPrivately(tls: Tls): Deno.TlsListener {
  return Deno.listenTls({ hostname: "127.0.0.1", port: 0, ...tls });
}

/** Closing `outer` ends it all. `sent` settles once `secure` has closed and its bytes have gone out. */
export async function startTls(
  outer: Deno.TcpConn,
  tls: Tls,
): Promise<{ secure: Deno.TlsConn; sent: Promise<void> }> {
  const listener = listenPrivately(tls);
  try {
    const inner = await Deno.connect({ hostname: "127.0.0.1", port: listener.addr.port });
    const { port } = inner.localAddr;
    inner.setNoDelay(true);
    outer.readable.pipeTo(inner.writable).catch(() => {});
    const sent = inner.readable.pipeTo(outer.writable).catch(() => {});
    for (;;) {
      const secure = await listener.accept();
      if (secure.remoteAddr.port === port) return { secure, sent };
      secure.close();
    }
  } finally {
    listener.close();
  }
}

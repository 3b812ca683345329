import assert from "node:assert/strict";
import { isLoopback, parseAddress } from "../../src/server/transport/address.ts";

Deno.test("an address is on loopback unless it names another host", () => {
  for (
    const [text, hostname, loopback] of [
      ["8080", "127.0.0.1", true],
      ["localhost:8080", "127.0.0.1", true],
      ["[0::1]:8080", "::1", true],
      ["0.0.0.0:8080", "0.0.0.0", false],
      ["0:8080", "0.0.0.0", false],
      ["[::]:8080", "::", false],
      ["127.0.0.1.example.com:8080", "127.0.0.1.example.com", false],
    ]
  ) {
    assert.deepEqual(parseAddress(text), { hostname, port: 8080 });
    assert.equal(isLoopback(hostname), loopback, text);
  }
});

Deno.test("a malformed address is a usage error", () => {
  for (const text of ["", ":80", "host", "65536", "::1:80", "http://a:80", "a@b:80"]) {
    assert.throws(() => parseAddress(text), { code: "usage" }, text);
  }
});

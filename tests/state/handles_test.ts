import assert from "node:assert/strict";
import { HandleStore } from "../../src/state/handles.ts";

Deno.test("a handle is 128 random bits and opens only for its owner", () => {
  const store = new HandleStore({ count: 10, lifetimeMs: 1000 });
  const handle = store.put("alice", "secret");
  assert.match(handle, /^[0-9a-f]{32}$/);
  assert.equal(store.get("bob", handle), undefined);
  assert.equal(store.get("alice", handle), "secret");
});

Deno.test("a value expires a lifetime after its last use", () => {
  let now = 0;
  const evicted = [];
  const bounds = { count: 10, lifetimeMs: 100, onEvict: (value) => evicted.push(value) };
  const store = new HandleStore(bounds, () => now);
  const [used, idle] = [store.put("a", "used"), store.put("a", "idle")];
  now = 60;
  store.get("a", used);
  now = 120;
  assert.equal(store.get("a", idle), undefined);
  assert.equal(store.get("a", used), "used");
  assert.deepEqual(evicted, ["idle"]);
});

Deno.test("20,000 values stay within the bounds, and a busy caller evicts only its own", () => {
  const store = new HandleStore({ count: 50, bytes: 1000, lifetimeMs: 1e9 });
  const quiet = store.put("quiet", 5, 5);
  for (let i = 0; i < 20_000; i++) {
    const bytes = i % 200 < 100 ? 1 : 90;
    store.put("busy", bytes, bytes);
    const held = store.values();
    assert.ok(held.length <= 50 && held.reduce((sum, size) => sum + size) <= 1000);
  }
  assert.equal(store.get("quiet", quiet), 5);
});

Deno.test("a value larger than the store is kept until the next arrives", () => {
  const store = new HandleStore({ count: 5, bytes: 10, lifetimeMs: 1e9 });
  const large = store.put("a", "large", 99);
  assert.equal(store.get("a", large), "large");
  store.put("a", "small", 1);
  assert.deepEqual(store.values(), ["small"]);
});

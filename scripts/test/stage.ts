/** A temporary folder for builds, which lasts as long as this process. */
export function openStage(): string {
  const stage = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "toolclad-builds-" }));
  addEventListener("unload", () => Deno.removeSync(stage, { recursive: true }));
  // Some tests run the builds as an ordinary user.
  Deno.chmodSync(stage, 0o755);
  Deno.umask(0o022);
  return stage;
}

import assert from "node:assert/strict";
import { compileManifest } from "../../src/manifest/compile.ts";
import { authorize, Permit } from "../../src/pipeline/authorize.ts";
import { newContext, workplaceOf } from "../../src/pipeline/context.ts";
import { planCall } from "../../src/pipeline/plan.ts";
import { run } from "../../src/pipeline/run.ts";
import { validate } from "../../src/pipeline/validate.ts";
import { discoverProject } from "../../src/project/discover.ts";
import { snapshotOf } from "../../src/project/snapshot.ts";
import { commandToml, rejects } from "../support/manifests.ts";
import { libraryProject } from "../support/project.ts";

Deno.test("a permit that is forged, copied or used again runs nothing", async () => {
  using project = libraryProject({ "runs/.keep": "" });
  const [operation] =
    compileManifest(commandToml(["mktemp", "-p", project.path("runs")])).operations;
  const snapshot = snapshotOf(discoverProject(project.dir), {});
  const context = newContext(workplaceOf(snapshot), {});
  const plan = planCall(
    operation,
    await validate(operation, {}, snapshot, context),
    snapshot,
    context,
  );
  const ruling = await authorize(plan, context);
  const permit = ruling.permit({ allowed: true });
  const runs = () => [...Deno.readDirSync(project.path("runs"))].length - 1;

  const forgeries = [
    { plan },
    new Permit(Symbol("issuer"), { plan }),
    Object.create(Permit.prototype),
    Object.create(permit),
    new Proxy(permit, {}),
    structuredClone(permit),
  ];
  for (const forged of forgeries) await rejects(run(forged, context), "policy_denied", /no permit/);
  assert.throws(() => ruling.permit({ allowed: "yes" }), { code: "policy_denied" });
  assert.equal(runs(), 0);

  assert.equal((await run(permit, context)).outcome.status, "success");
  await rejects(run(permit, context), "policy_denied", /already used/);
  await rejects(run(ruling.permit({ allowed: true }), context), "policy_denied", /already used/);
  assert.equal(runs(), 1);
});

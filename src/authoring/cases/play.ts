/** Takes a case through the stages of a real call, with its recorded answer in the tool's place. */
import type { AnyBackend } from "../../backends/backend.ts";
import type { Outcome, Plan, Runner } from "../../backends/runner.ts";
import { allArgs } from "../../core/args/spec.ts";
import { isTable, mapValues, own } from "../../core/data.ts";
import { fromBase64, utf8 } from "../../core/encoding.ts";
import type { DryRun, Envelope } from "../../core/envelope.ts";
import { ToolCladError } from "../../core/errors.ts";
import type { Operation } from "../../manifest/contract.ts";
import { callTool } from "../../pipeline/call.ts";
import { rootsOf } from "../../pipeline/confinement.ts";
import { newContext, workplaceOf } from "../../pipeline/context.ts";
import { Runners } from "../../pipeline/runners.ts";
import { platform } from "../../platform/mod.ts";
import { dirname, join } from "../../platform/path.ts";
import { type Snapshot, snapshotOf } from "../../project/snapshot.ts";
import type { Case } from "./keys.ts";
import { hasAnswer } from "./read.ts";

/** What came of a case. Each root's folder is written `{_root:NAME}`. */
export type Played =
  | { readonly refusal: string }
  | { readonly sent: DryRun; readonly envelope: Envelope | undefined };

function mapText<Value>(value: Value, change: (text: string) => string): Value {
  const mapped = typeof value === "string"
    ? change(value)
    : Array.isArray(value)
    ? value.map((item) => mapText(item, change))
    : isTable(value)
    ? mapValues(value, (inner) => mapText(inner, change))
    : value;
  return mapped as Value;
}

function rootNames(operation: Operation, { files = [] }: Case): string[] {
  const ofArgs = allArgs(operation).flatMap(({ definition }) => definition.root ?? []);
  return [
    ...rootsOf(operation, {}),
    ...ofArgs,
    ...files.map((path) => path.split("/")[0]!),
  ];
}

/** A project with nothing of the operator's in it, so that a case passes or fails anywhere alike. */
function emptyProject(dir: string, operation: Operation, test: Case): Snapshot {
  const roots = Object.fromEntries(
    rootNames(operation, test).map((n) => [n, join(dir, "roots", n)]),
  );
  for (const path of [...Object.keys(roots).map((name) => `${name}/`), ...test.files ?? []]) {
    const [place, isFolder] = [join(dir, "roots", path), path.endsWith("/")];
    platform.files.makeDir(isFolder ? place : dirname(place), { recursive: true });
    if (!platform.files.lstat(place)) platform.files.create(place, "");
  }
  const resolver = (host: string): string[] => {
    const address = own(test.resolve, host);
    if (address === undefined) throw new Error("the case has no address for it under resolve");
    return [address];
  };
  return snapshotOf({
    dir,
    root: dir,
    config: { evidence: { dir: join(dir, "evidence") } },
    configFile: undefined,
    scopeFile: undefined,
    secretsFile: undefined,
    policies: undefined,
    scope: () => test.scope ?? {},
    secret: (name) => `the-value-of-the-secret-${name}`,
  }, { roots, resolver });
}

function recordedOutcome(test: Case, plan: Plan, backend: AnyBackend, real: Runner): Outcome {
  const { output = "", output_base64, stderr, failure } = test;
  const bytes = output_base64 === undefined ? utf8(output) : fromBase64(output_base64);
  return {
    status: "success",
    ...real.judge?.(plan, { exitCode: test.exit_code, httpStatus: test.http_status }),
    ...failure !== undefined && { status: "error", error: failure },
    output: bytes.subarray(0, plan.maxBytes),
    truncated: test.truncated || bytes.length > plan.maxBytes,
    stderr: stderr === undefined ? undefined : utf8(stderr),
    mediaType: test.media_type,
    charset: test.charset,
    format: backend.writesJson || test.structured ? "json" : undefined,
  };
}

/** The operation with a backend that plans as ever, but starts, sends and stores nothing. */
function offline(operation: Operation, test: Case, projectRoot: string): Operation {
  const { backend: real, tool: { sandbox: _, ...tool } } = operation;
  const backend: AnyBackend = {
    ...real,
    plan: (spec, planning) => ({
      ...real.plan(spec, {
        ...planning,
        scanId: "{_scan_id}",
        evidenceRoot: "{_evidence_dir}",
        outputPath: { ...planning.outputPath, dir: "{_output_dir}", file: "{_output_file}" },
        launch: (argv, env, cwd) => ({ argv, env, cwd, projectRoot, extraPath: [] }),
      }),
      outputDir: undefined,
      unmadeOutputDir: undefined,
      outcome: undefined,
    }),
    async load() {
      const runner = await new Runners().load(real);
      const run = (plan: Plan) => Promise.resolve(recordedOutcome(test, plan, real, runner));
      return { createRunner: () => ({ run }) };
    },
  };
  return { ...operation, backend, tool: { ...tool, evidence: { capture: false, hash: "sha256" } } };
}

export async function play(test: Case, operation: Operation): Promise<Played> {
  const { files } = platform;
  const dir = join(files.realPath(platform.tempDir()), `toolclad-case-${platform.randomHex(8)}`);
  const roots = join(dir, "roots", "/");
  const named = (text: string): string =>
    text.split(roots).reduce((before, part) => before + part.replace(/^[\w.-]+/, "{_root:$&}"));
  files.makeDir(dir);
  try {
    const workplace = workplaceOf(emptyProject(dir, operation, test));
    const args = mapText(test.args, (text) => text.replace(/^\{_root:([\w.-]+)\}/, `${roots}$1`));
    const call = (options: { dryRun: true } | { approve: true }) =>
      callTool(offline(operation, test, dir), args, newContext(workplace, options));
    try {
      const sent = mapText(await call({ dryRun: true }) as DryRun, named);
      if (!hasAnswer(test)) return { sent, envelope: undefined };
      return { sent, envelope: await call({ approve: true }) as Envelope };
    } catch (thrown) {
      if (!(thrown instanceof ToolCladError)) throw thrown;
      return { refusal: named(thrown.message) };
    }
  } finally {
    await files.removeTree(dir);
  }
}

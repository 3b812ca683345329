/** A toolbox whose calls the compiler checks. */
import type { DryRun, Envelope, Status } from "../core/envelope.ts";
import type { CallOptions } from "../pipeline/options.ts";
import type { Toolbox } from "./types.ts";

type ArgsOf<Tool> = Tool extends { args: infer Args } ? Args : never;
type ResultsOf<Tool> = Tool extends { results: infer Results } ? Results : never;

/** An envelope whose `results` have the tool's own type once `status` is known to be `success`. */
export type TypedEnvelope<Results> =
  | (Omit<Envelope, "status" | "results"> & { status: "success"; results: Results })
  | (Omit<Envelope, "status"> & { status: Exclude<Status, "success"> });

type Plain = CallOptions & { dryRun?: false; on?: undefined };

/** Arguments may be left out only if none is required. */
type Rest<Args> = Partial<Args> extends Args ? [args?: Args, options?: Plain]
  : [args: Args, options?: Plain];

/** `Tools` is the type that `toolclad schema --format ts` writes. */
export interface TypedToolbox<Tools> extends Omit<Toolbox, "call"> {
  call<Name extends keyof Tools>(
    name: Name,
    args: ArgsOf<Tools[Name]>,
    options: CallOptions & { dryRun: true },
  ): Promise<DryRun>;
  /** On hosts, `results` holds each host's answer. */
  call<Name extends keyof Tools>(
    name: Name,
    args: ArgsOf<Tools[Name]>,
    options: CallOptions & { dryRun?: false; on: NonNullable<CallOptions["on"]> },
  ): Promise<Envelope>;
  call<Name extends keyof Tools>(
    name: Name,
    ...rest: Rest<ArgsOf<Tools[Name]>>
  ): Promise<TypedEnvelope<ResultsOf<Tools[Name]>>>;
}

/** Without `Tools`, any name and arguments compile. */
export type ToolboxOf<Tools> = [Tools] extends [never] ? Toolbox : TypedToolbox<Tools>;

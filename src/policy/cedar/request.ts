/** What a policy sees of a call, and the types of it. */
import type { ArgSpec, TypeName } from "../../core/args/spec.ts";
import type { Table } from "../../core/data.ts";
import type { Operation } from "../../manifest/contract.ts";
import { callerEntity, type Entity, HINTS_SHAPE, hintsOf, timeOf } from "./facts.ts";
import { actionOf, type EntityName, PRINCIPAL_TYPE, resourceOf } from "./names.ts";
import type { PolicyQuestion } from "./types.ts";
import { type CedarValue, FORMS, isCedarText } from "./values.ts";

/** A member of `context.args` or `context.page`. */
export interface Attribute {
  readonly type: TypeName;
  readonly list: boolean;
  /** Whether every call has it. */
  readonly required: boolean;
}

export type Attributes = ReadonlyMap<string, Attribute>;

export interface CedarRequest {
  readonly principal: EntityName;
  readonly action: EntityName;
  readonly resource: EntityName;
  readonly context: Record<string, CedarValue>;
  readonly entities: Entity[];
}

export const RESOURCE_SHAPE = "{ tool_name: String, base_tool: String, sub_command?: String, " +
  `version: String, risk_tier: String, ${HINTS_SHAPE} }`;

export const HOST_SHAPE = "{ name: String, groups: Set<String>, sudo: Bool }";

const PAGE_TYPES = new Map<string, TypeName>([
  ["url", "string"],
  ["domain", "string"],
  ["title", "string"],
  ["is_authenticated", "boolean"],
  ["has_forms", "boolean"],
  ["tab_count", "integer"],
]);

function attributeOf({ type, definition }: ArgSpec): Attribute {
  const hasDefault = String(definition.default ?? "") !== "";
  return { type, list: !!definition.list, required: !!definition.required || hasDefault };
}

/** A call's arguments, which in a session include the named groups of its line. */
export function argAttributes({ args, line }: Operation): Attributes {
  const attributes = new Map<string, Attribute>();
  for (const [name, spec] of line?.groups ?? []) {
    attributes.set(name, { ...attributeOf(spec), required: false });
  }
  for (const [name, spec] of args) attributes.set(name, attributeOf(spec));
  return attributes;
}

/** The declared state of a browser's page; `undefined` for any other tool. */
export function pageAttributes({ pageFields: fields }: Operation): Attributes | undefined {
  if (!fields) return undefined;
  const declared = [...PAGE_TYPES].filter(([name]) => fields.includes(name));
  return new Map(declared.map(([name, type]) => [name, { type, list: false, required: true }]));
}

/** An empty default stands for "nothing", which only a string can say. */
function isGiven(values: Table<unknown>, name: string, { type, list }: Attribute): boolean {
  if (!Object.hasOwn(values, name)) return false;
  return values[name] !== "" || type === "json" || (!list && FORMS[type].type === "String");
}

// It equals nothing that a policy can write, which is the truth, and any other use of it is a
// type error, which denies. Leaving the value out would let it slip past `has` in a forbid.
function standIn(text: string): CedarValue {
  return { inexact: JSON.stringify(text) };
}

/** The request, and the names of the values in it that Cedar cannot hold. */
export function buildRequest(
  { principal, groups = [], operation, args, approved, pageState, remote }: PolicyQuestion,
): { request: CedarRequest; inexact: string[] } {
  const inexact = new Set<string>();
  const record = (attributes: Attributes, values: Table<unknown>): CedarValue =>
    Object.fromEntries(
      [...attributes].filter((entry) => isGiven(values, ...entry)).map(([name, { type }]) => {
        const convert = (item: unknown): CedarValue => {
          const text = String(item);
          const exact = item !== null && isCedarText(text) ? FORMS[type].convert(text) : undefined;
          if (exact === undefined) inexact.add(name);
          return exact ?? standIn(text);
        };
        const value = values[name];
        if (type === "json") return [name, convert(JSON.stringify(value))];
        return [name, Array.isArray(value) ? value.map(convert) : convert(value)];
      }),
    );

  const { tool } = operation;
  const resource = resourceOf(operation);
  const attrs = {
    tool_name: operation.name,
    base_tool: tool.name,
    ...(operation.subCommand === undefined ? {} : { sub_command: operation.subCommand }),
    version: tool.version ?? "",
    risk_tier: operation.riskTier,
  };
  const action = actionOf(operation);
  // The engine would throw, and each throw costs it a piece of its stack for good.
  if (![principal, ...groups, action.id, ...Object.values(attrs)].every(isCedarText)) {
    throw new Error("the name of the caller, of its group or of the tool is not valid Unicode");
  }
  const page = pageAttributes(operation);
  const request: CedarRequest = {
    principal: { type: PRINCIPAL_TYPE, id: principal },
    action,
    resource,
    context: {
      has_human_approval: approved,
      time: timeOf(),
      args: record(argAttributes(operation), args),
      ...(page && pageState ? { page: record(page, pageState) } : {}),
      ...remote &&
        { host: { name: remote.host.name, groups: [...remote.host.groups], sudo: remote.sudo } },
    },
    entities: [
      { uid: resource, attrs: { ...attrs, ...hintsOf(tool) }, parents: [] },
      callerEntity(principal, groups),
    ],
  };
  return { request, inexact: [...inexact] };
}

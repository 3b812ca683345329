import type { Problem } from "../../core/errors.ts";
import type { Operation } from "../../manifest/contract.ts";
import { quoted } from "../../core/text.ts";
import { TIME_SHAPE } from "./facts.ts";
import {
  actionOf,
  cedarString,
  entityText,
  GROUP_TYPE,
  PRINCIPAL_TYPE,
  resourceOf,
} from "./names.ts";
import {
  argAttributes,
  type Attribute,
  type Attributes,
  HOST_SHAPE,
  pageAttributes,
  RESOURCE_SHAPE,
} from "./request.ts";
import { FORMS, RECORD_TYPES } from "./values.ts";

export interface CedarSchema {
  readonly text: string;
  /** Arguments that had to be left out. */
  readonly warnings: readonly Problem[];
}

// Under a namespace of their own, our types cannot clash with a manifest's resource type.
const OUR_NAMESPACE = "ToolClad";

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), [...groups.get(keyOf(item)) ?? [], item]);
  return groups;
}

function block(opening: string, lines: readonly string[], closing: string): string[] {
  if (lines.length === 0) return [opening + closing];
  return [opening, ...lines.map((line) => `  ${line}`), closing];
}

function typeText({ type, list }: Attribute): string {
  const name = FORMS[type].type;
  const item = name in RECORD_TYPES ? `${OUR_NAMESPACE}::${name}` : name;
  return list ? `Set<${item}>` : item;
}

/** The members of one record that fits all of these. What only some have is optional. */
function members(records: readonly Attributes[], onClash: (name: string) => void): string[] {
  const byName = groupBy(records.flatMap((record) => [...record]), ([name]) => name);
  return [...byName].flatMap(([name, entries]) => {
    const types = new Set(entries.map(([, attribute]) => typeText(attribute)));
    if (types.size > 1) {
      onClash(name);
      return [];
    }
    const always = records.every((record) => record.get(name)?.required);
    return [`${cedarString(name)}${always ? "" : "?"}: ${[...types][0]},`];
  });
}

/** One action. Its context must fit every tool that shares it. */
function actionLines(operations: readonly Operation[], warnings: Problem[]): string[] {
  const action = actionOf(operations[0]!);
  const onClash = (name: string): void => {
    const tools = operations.filter((operation) => argAttributes(operation).has(name));
    warnings.push({
      message: `argument ${quoted(name)} is left out of ${entityText(action)}, since ` +
        `${tools.map((tool) => quoted(tool.name)).join(", ")} give it different types`,
      help: "to write a policy on it, give each tool its own action or rename the argument",
    });
  };
  const pages = operations.flatMap((operation) => pageAttributes(operation) ?? []);
  const context = [
    "has_human_approval: Bool,",
    `time: ${TIME_SHAPE},`,
    ...block("args: {", members(operations.map(argAttributes), onClash), "},"),
    ...(pages.length > 0 ? block("page?: {", members(pages, onClash), "},") : []),
    ...operations.some(({ backend }) => backend.runsOnHosts) ? [`host?: ${HOST_SHAPE},`] : [],
  ];
  return block(`action ${cedarString(action.id)} appliesTo {`, [
    `principal: ${PRINCIPAL_TYPE},`,
    `resource: ${resourceOf(operations[0]!).type},`,
    ...block("context: {", context, "},"),
  ], "};");
}

/** The schema of every request that these tools can make, in Cedar's own syntax. */
export function cedarSchema(operations: readonly Operation[]): CedarSchema {
  const warnings: Problem[] = [];
  // A manifest may have named its resource so before there were groups.
  const taken = operations.some((operation) =>
    resourceOf(operation).type.split("::").at(-1) === GROUP_TYPE
  );
  const callers = taken
    ? [`entity ${PRINCIPAL_TYPE};`]
    : [`entity ${GROUP_TYPE};`, `entity ${PRINCIPAL_TYPE} in [${GROUP_TYPE}];`];
  const namespaces = new Map([["", callers]]);
  const declare = (namespace: string, lines: string[]): void => {
    namespaces.set(namespace, [...namespaces.get(namespace) ?? [], ...lines]);
  };
  for (const [name, shape] of Object.entries(RECORD_TYPES)) {
    declare(OUR_NAMESPACE, [`type ${name} = ${shape};`]);
  }
  for (const [type, ofType] of groupBy(operations, (operation) => resourceOf(operation).type)) {
    const path = type.split("::");
    declare(path.slice(0, -1).join("::"), [`entity ${path.at(-1)} ${RESOURCE_SHAPE};`]);
    for (const sharing of groupBy(ofType, (operation) => actionOf(operation).id).values()) {
      declare(type, actionLines(sharing, warnings));
    }
  }
  const sections = [...namespaces].map(([name, lines]) =>
    (name === "" ? lines : block(`namespace ${name} {`, lines, "}")).join("\n")
  );
  return { text: sections.join("\n\n"), warnings };
}

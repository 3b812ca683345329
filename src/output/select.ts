// The library parses queries and supplies the functions, but the tree is walked here. None of
// jmespath 0.16, @jmespath-community/jmespath 1.3 and @aws-lambda-powertools/jmespath 2 can walk a
// tool's output: each mishandles `constructor` and `__proto__`, and overflows the stack on a long
// list, and the first two sort 10 before 2. Nor do they count what a query builds.
// @ts-types="@types/jmespath"
import jmespath from "jmespath";
import { isTable, setOwn } from "../core/data.ts";
import { isBigInteger } from "../core/numbers.ts";
import { quoted, suggestion } from "../core/text.ts";

/** A compiled JMESPath expression. It throws when a function is given the wrong type. */
export type Query = (value: unknown) => unknown;

/** Sees each value that a query builds rather than selects, and may throw to stop it. */
type Meter = (value: unknown) => void;

interface Node {
  readonly type: string;
  readonly name: string;
  readonly value: unknown;
  readonly children: readonly Node[];
}

const library = jmespath as typeof jmespath & {
  compile(text: string): Node;
  strictDeepEqual(a: unknown, b: unknown): boolean;
};

const FUNCTIONS_BY_ARITY = {
  1: "abs avg ceil floor keys length max min reverse sort sum to_array to_number to_string " +
    "type values",
  2: "contains ends_with join map max_by min_by sort_by starts_with",
  any: "merge not_null",
};
const ARITY = new Map(
  Object.entries(FUNCTIONS_BY_ARITY)
    .flatMap(([arity, names]) => names.split(" ").map((name) => [name, arity] as const)),
);

export function isTruthy(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (isTable(value)) return Object.keys(value).length > 0;
  return value !== null && value !== false && value !== "";
}

/** Longer digits would be slow to convert. */
const LONGEST_ORDERED = 402;

/** An integer past 2^53 is held as a string of its digits, and is still ordered as a number. */
function ordered(value: unknown): unknown {
  return isBigInteger(value) && value.length <= LONGEST_ORDERED ? BigInt(value) : value;
}

function compare(operator: string, a: unknown, b: unknown): boolean | null {
  if (operator === "EQ" || operator === "NE") {
    return library.strictDeepEqual(a, b) === (operator === "EQ");
  }
  const numbers = [a, b].map(ordered).filter((x) => typeof x === "number" || typeof x === "bigint");
  if (numbers.length === 2 && a !== b) {
    return (numbers[0]! < numbers[1]!) === operator.startsWith("L");
  }
  if (typeof a !== typeof b || (typeof a !== "number" && typeof a !== "string")) return null;
  const other = b as typeof a;
  if (a === other) return operator.endsWith("E");
  return (a < other) === operator.startsWith("L");
}

function project(list: unknown, each: Query): unknown {
  return Array.isArray(list) ? list.map((item) => each(item)).filter((x) => x !== null) : null;
}

function compileFunction({ name, children }: Node, meter: Meter): Query {
  const arity = ARITY.get(name);
  if (arity === undefined) {
    const hint = suggestion(String(name), ARITY.keys());
    throw new Error(`unknown function ${quoted(String(name))}${hint ? `; ${hint}` : ""}`);
  }
  if (arity === "any" ? children.length === 0 : children.length !== Number(arity)) {
    throw new Error(`${name}() takes ${arity === "any" ? "at least 1" : arity} argument(s)`);
  }
  if (name === "map" || name.endsWith("_by")) {
    const [reference, list] = name === "map" ? children : [...children].reverse();
    if (reference!.type !== "ExpressionReference") {
      throw new Error(`${name}() needs an expression such as &name`);
    }
    return compileKeyed(name, compile(list!, meter), compile(reference!.children[0]!, meter));
  }
  const args = children.map((child) => compile(child, meter));
  if (["sort", "min", "max"].includes(name)) return compileKeyed(name, args[0]!, (item) => item);
  const call = `${name}(${args.map((_, index) => `[${index}]`).join(",")})`;
  return (value) => {
    const given = args.map((arg) => arg(value));
    // Measured beforehand, since one join can multiply two sizes.
    if (name === "join" && Array.isArray(given[1])) meter(given[1].map(() => given[0]));
    if (name === "merge" && given.every(isTable)) {
      return Object.fromEntries(given.flatMap((object) => Object.entries(object)));
    }
    return library.search(given, call) ?? null;
  };
}

/** All ordering goes through `sort_by`: the library's `sort` puts 10 before 2. */
function compileKeyed(name: string, list: Query, key: Query): Query {
  return (value) => {
    const items = list(value);
    if (!Array.isArray(items)) throw new Error(`${name}() expected an array`);
    if (name === "map") return items.map((item) => key(item));
    const sorted: unknown[][] = library.search(items.map((x) => [key(x), x]), "sort_by(@, &[0])");
    if (name.startsWith("sort")) return sorted.map((pair) => pair[1]);
    return sorted.at(name.startsWith("min") ? 0 : -1)?.[1] ?? null;
  };
}

function compileSlice(bounds: readonly unknown[]): Query {
  if (bounds[2] === 0) throw new Error("a slice's step cannot be 0");
  const slice = `map(&[0], [${bounds.map((bound) => bound ?? "").join(":")}])`;
  // Boxed, since the library would drop nulls before the projection that follows could see them.
  return (list) => Array.isArray(list) ? library.search(list.map((item) => [item]), slice) : null;
}

function compileHash(pairs: readonly Node[], meter: Meter): Query {
  const fields = pairs.map((pair) => [pair.name, compile(pair.value as Node, meter)] as const);
  return (value) => {
    if (value === null) return null;
    const object = {};
    for (const [name, field] of fields) setOwn(object, name, field(value));
    return object;
  };
}

const BUILDERS = ["Function", "Literal", "MultiSelectHash", "MultiSelectList"];

function compile(node: Node | undefined, meter: Meter): Query {
  if (!node) throw new Error("the expression is incomplete");
  const query = compileNode(node, meter);
  if (!BUILDERS.includes(node.type)) return query;
  return (value) => {
    const built = query(value);
    meter(built);
    return built;
  };
}

function compileNode(node: Node, meter: Meter): Query {
  const { type, name, value: constant } = node;
  if (type === "Function") return compileFunction(node, meter);
  if (type === "Slice") return compileSlice(node.children);
  if (type === "MultiSelectHash") return compileHash(node.children, meter);
  const parts = (node.children ?? []).map((child) => compile(child, meter));
  const [left, right, condition] = parts as [Query, Query, Query];
  switch (type) {
    case "Field":
      return (value) => isTable(value) && Object.hasOwn(value, name) ? value[name] ?? null : null;
    case "Index":
      return (value) => Array.isArray(value) ? value.at(constant as number) ?? null : null;
    case "Literal":
      return () => structuredCopy(constant);
    case "Identity":
    case "Current":
      return (value) => value;
    case "Subexpression":
    case "IndexExpression":
    case "Pipe":
      return (value) => right(left(value));
    case "Projection":
      return (value) => project(left(value), right);
    case "ValueProjection":
      return (value) => {
        const object = left(value);
        return isTable(object) ? project(Object.values(object), right) : null;
      };
    case "FilterProjection":
      return (value) => project(left(value), (x) => isTruthy(condition(x)) ? right(x) : null);
    case "Flatten":
      return (value) => {
        const list = left(value);
        return Array.isArray(list) ? list.flat() : null;
      };
    case "MultiSelectList":
      return (value) => value === null ? null : parts.map((part) => part(value));
    case "Comparator":
      return (value) => compare(name, left(value), right(value));
    case "NotExpression":
      return (value) => !isTruthy(left(value));
    case "OrExpression":
    case "AndExpression":
      return (value) => {
        const first = left(value);
        return isTruthy(first) === (type === "OrExpression") ? first : right(value);
      };
    default:
      throw new Error("an &expression belongs in map(), sort_by(), min_by() or max_by()");
  }
}

/** A literal outlives the call, so callers get a copy that they are free to change. */
function structuredCopy(constant: unknown): unknown {
  return typeof constant === "object" ? structuredClone(constant) : constant;
}

/** After `(` or `,` the library's parser stops at `@`, and would read `f(@[0])` as `f(@, [0])`. */
function withGuardedCurrent(text: string): string {
  const quotedOrCurrent = /(["'`])(?:\\.|(?!\1)[^\\])*\1?|([(,]\s*)@/gs;
  return text.replace(quotedOrCurrent, (match, _quote, before) => before ? `${before}(@)` : match);
}

/** Compiles a JMESPath expression, or throws an `Error` that says what is wrong with it. */
export function compileQuery(text: string, meter: Meter = () => {}): Query {
  const query = compile(library.compile(withGuardedCurrent(text)), meter);
  return (value) => query(value ?? null);
}

function mapsRecords({ type, name, children }: Node): boolean {
  if (type === "Field") return name === "parsed_output";
  return ["Projection", "FilterProjection", "Flatten"].includes(type) && mapsRecords(children[0]!);
}

/** Whether a valid expression treats each record alone, so that it can take a few at a time. */
export function selectsByRecord(text: string): boolean {
  return mapsRecords(library.compile(withGuardedCurrent(text)));
}

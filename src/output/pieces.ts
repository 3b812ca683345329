/** A large JSON value as many small texts, so that taking it in never holds a thread for long. */
import { setOwn } from "../core/data.ts";
import type { Results } from "./json_value.ts";

type Container = Record<string, unknown> | unknown[];
/** Some of the members of the container at a path, in order. */
type Piece = [path: (string | number)[], members: Container];

/** Values in one piece: a few milliseconds of `JSON.parse`. */
const PIECE_WEIGHT = 20_000;

/** Roughly how many values this is. Counting stops once it is more than a piece. */
function weigh(value: unknown): number {
  if (typeof value === "string") return 1 + (value.length >> 6);
  if (typeof value !== "object" || value === null) return 1;
  if (Array.isArray(value) && value.length > PIECE_WEIGHT) return value.length;
  let weight = 1;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    weight += weigh(member);
    if (weight > PIECE_WEIGHT) break;
  }
  return weight;
}

function split(container: Container, path: Piece[0], pieces: string[]): void {
  const isList = Array.isArray(container);
  let members: Container = isList ? [] : {};
  let weight = 0;
  const flush = (): void => {
    pieces.push(JSON.stringify([path, members]));
    members = isList ? [] : {};
    weight = 0;
  };
  for (const key of isList ? container.keys() : Object.keys(container)) {
    const member = (container as Record<string, unknown>)[key];
    const memberWeight = weigh(member);
    const isLarge = memberWeight > PIECE_WEIGHT && typeof member === "object";
    const sent = isLarge ? (Array.isArray(member) ? [] : {}) : member;
    if (Array.isArray(members)) members.push(sent);
    else setOwn(members, key as string, sent);
    weight += memberWeight;
    if (weight > PIECE_WEIGHT) flush();
    if (isLarge) split(member as Container, [...path, key], pieces);
  }
  if (weight > 0) flush();
}

/** The pieces that {@link addPiece}, given them in order, builds the same results from. */
export function toPieces(results: Results): string[] {
  const pieces: string[] = [];
  split(results, [], pieces);
  return pieces;
}

/** Adds the next piece to results that began as `{}`. */
export function addPiece(results: Results, piece: string): void {
  const [path, members] = JSON.parse(piece) as Piece;
  const target = path.reduce<unknown>((parent, key) => (parent as Results)[key], results);
  if (Array.isArray(members)) members.forEach((member) => (target as unknown[]).push(member));
  else for (const key of Object.keys(members)) setOwn(target as Results, key, members[key]);
}

import { quoted } from "../../core/text.ts";

const CANDIDATES = ["\t", ",", ";", "|"];
export const SAMPLE_LENGTH = 65_536;
const SAMPLE_ROWS = 50;

/** The first rows, with their quoted cells emptied so that only real delimiters are left. */
function sampleRows(text: string): string[] {
  const rows = text.slice(0, SAMPLE_LENGTH)
    .replace(/(?<=^|[\t,;| ])(?:"[^"]*(?:"|(?![^])))+/gm, "_")
    .split(/[\r\n]+/).filter((row) => row.trim() !== "");
  if (text.length > SAMPLE_LENGTH && rows.length > 1) rows.pop();
  return rows.slice(0, SAMPLE_ROWS);
}

/** The delimiter that splits the first row, and the rows after it most evenly. */
export function guessDelimiter(text: string): string {
  const [first = "", ...rest] = sampleRows(text);
  const scored = CANDIDATES.filter((delimiter) => first.includes(delimiter)).map((delimiter) => {
    const cells = first.split(delimiter).length;
    const agreeing = rest.filter((row) => row.split(delimiter).length === cells).length;
    return { delimiter, agreeing, cells: delimiter === "\t" ? Infinity : cells };
  });
  const [best, next] = scored.sort((a, b) => b.agreeing - a.agreeing || b.cells - a.cells);
  if (best && best.agreeing > 0 && best.agreeing === next?.agreeing && best.cells === next.cells) {
    throw new Error(
      `${quoted(best.delimiter)} and ${quoted(next.delimiter)} split the rows equally well; ` +
        "set delimiter in [output.csv]",
    );
  }
  if (best && (best.agreeing > 0 || rest.length === 0)) return best.delimiter;

  // Either one column, or a title above rows that would all be read as one cell.
  const below = rest.slice(-Math.ceil(rest.length / 2));
  const other = CANDIDATES.find((delimiter) =>
    delimiter !== (best?.delimiter ?? ",") && below.length > 0 &&
    below.every((row) => row.includes(delimiter))
  );
  if (other === undefined) return best?.delimiter ?? ",";
  throw new Error(
    `the first row is not split by ${other === "\t" ? "tabs" : quoted(other)} as later rows are; ` +
      "in [output.csv], set skip_lines if it is a title, or else delimiter",
  );
}

import { dirname, join, relative, resolve } from "node:path";
import ts from "typescript";
import { inRepo } from "./repo.ts";

/** Writes `.d.ts` files into `dir` for the entry points and all that their types mention. */
export function writeDeclarations(dir: string, entries: string[]): void {
  const sources = new Set(entries.map((entry) => inRepo(entry)));
  const program = ts.createProgram([...sources], {
    strict: true,
    exactOptionalPropertyTypes: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    allowImportingTsExtensions: true,
    declaration: true,
    emitDeclarationOnly: true,
    stripInternal: true,
    types: [],
    // `deno task check` has Deno's own types and does the checking.
    noCheck: true,
  });
  for (const source of sources) {
    const name = relative(inRepo(), source);
    let text: string | undefined;
    program.emit(program.getSourceFile(source), (_, emitted) => text = emitted);
    if (text === undefined) throw new Error(`TypeScript cannot write declarations for ${name}`);
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (!fileName.startsWith(".")) {
        throw new Error(`the public types reach ${name}, whose own types need "${fileName}"`);
      }
      sources.add(resolve(dirname(source), fileName));
    }
    const target = join(dir, name.replace(/\.ts$/, ".d.ts"));
    Deno.mkdirSync(dirname(target), { recursive: true });
    Deno.writeTextFileSync(target, text.replace(/("\.{1,2}\/[^"]*)\.ts"/g, '$1.js"'));
  }
}

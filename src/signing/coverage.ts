/** Finds the signature that covers a manifest. */
import { own } from "../core/data.ts";
import { ToolCladError } from "../core/errors.ts";
import { refusal } from "../core/problems.ts";
import { visible } from "../core/text.ts";
import type { Source } from "../core/toml/source.ts";
import type { Contract } from "../manifest/contract.ts";
import { asRefusal } from "../platform/as_refusal.ts";
import { dirname, join } from "../platform/path.ts";
import { isFileLike, upwardFrom } from "../project/discover.ts";
import { type Authentic, authenticate } from "./authenticate.ts";
import { changedDependencies, dependenciesOf } from "./dependencies.ts";
import { entryName, fileHash, FOLDER_SIGNATURE } from "./digest.ts";
import type { Trust } from "./documents.ts";
import { signatureError } from "./failure.ts";

/** A manifest as it was read, and the root from which its executor is found. */
export interface Subject {
  readonly source: Source;
  readonly root: string;
  /** Asked for only once the bytes are known to be signed. */
  contract(): Contract;
}

/** Refuses a manifest whose bytes, custom types or executor are not those that were signed. */
export function checkCovered(signed: Authentic, { source, root, contract }: Subject): void {
  const file = source.file!;
  const name = entryName(dirname(signed.file), file);
  const listed = signed.files.get(name);
  const help = "have it signed again with 'toolclad sign'";
  if (listed !== fileHash(name, source.bytes!)) {
    const message = listed
      ? `the manifest has changed since it was signed in ${visible(signed.file)}`
      : `the manifest is not signed: ${visible(signed.file)} does not list its name`;
    throw signatureError({ message, help, file });
  }
  const dependencies = dependenciesOf(contract(), root);
  if (dependencies && !signed.second) {
    const message =
      `the manifest relies on ${dependencies.executor ? "an executor" : "custom types"}` +
      `, which only a second signature covers, and ${visible(signed.file)} has none`;
    throw signatureError({ message, help, file });
  }
  const changes = changedDependencies(dependencies, own(signed.second?.manifests, name));
  if (changes.length === 0) return;
  throw refusal("signature_invalid", changes.map((change) => ({ ...change, file })));
}

/** What `work` returns, or the refusal that it throws. */
export function attempt<Result>(work: () => Result): Result | ToolCladError {
  try {
    return work();
  } catch (thrown) {
    return asRefusal(thrown);
  }
}

/** The signature files of one load. Each is read and verified once, however much it covers. */
export class Signatures {
  readonly #trust: Trust;
  readonly #strict: boolean | undefined;
  readonly #known = new Map<string, Authentic | ToolCladError | undefined>();

  constructor(trust: Trust, strict: boolean | undefined) {
    this.#trust = trust;
    this.#strict = strict;
  }

  /** `undefined` if there is no such file. */
  open(file: string): Authentic | undefined {
    if (!this.#known.has(file)) {
      const read = (): Authentic | undefined =>
        isFileLike(file) ? authenticate(file, this.#trust, this.#strict) : undefined;
      this.#known.set(file, attempt(read));
    }
    const known = this.#known.get(file);
    if (known instanceof ToolCladError) throw known;
    return known;
  }

  /** Any one signature will do. If none does, the nearest one says why. */
  covering(subject: Subject): Authentic {
    const { file, bytes } = subject.source;
    if (!file || !bytes) {
      throw signatureError({ message: "only a manifest's file can have a signature" });
    }
    const folders = upwardFrom(dirname(file)).map((dir) => join(dir, FOLDER_SIGNATURE));
    let nearest: ToolCladError | undefined;
    for (const candidate of [`${file}.sig`, ...folders]) {
      const found = attempt(() => {
        const signed = this.open(candidate);
        if (signed) checkCovered(signed, subject);
        return signed;
      });
      if (found instanceof ToolCladError) nearest ??= found;
      else if (found) return found;
    }
    throw nearest ?? signatureError({
      message: `the manifest is not signed: it has no .sig file, and no ${FOLDER_SIGNATURE} ` +
        "is in its folder or one above",
      help: "sign it or its folder with 'toolclad sign'",
      file,
    });
  }
}

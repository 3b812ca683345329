/** Why one value is refused. The validator adds the argument's name and gathers them. */
export class Rejection extends Error {
  /** Set when the value is well formed, and host policy or scope forbids it. */
  readonly forbidden: boolean;
  /** Replaces the general account of what the argument accepts. */
  readonly help: string | undefined;

  constructor(rule: string, options: { forbidden?: boolean; help?: string | undefined } = {}) {
    super(rule);
    this.forbidden = options.forbidden ?? false;
    this.help = options.help;
  }
}

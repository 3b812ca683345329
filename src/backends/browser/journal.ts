/** What a page tried or showed by itself, kept until the next result reports it. */
const MOST_ENTRIES = 50;
const LONGEST_TEXT = 500;

export interface Blocked {
  readonly target: string;
  readonly reason: string;
}

export interface Dialog {
  readonly type: string;
  readonly message: string;
  readonly accepted: boolean;
}

export interface JournalEntries {
  readonly blocked: Blocked[];
  /** How many more were blocked than are listed. */
  readonly blocked_omitted?: number;
  readonly dialogs?: Dialog[];
  readonly dialogs_omitted?: number;
}

export class Journal {
  readonly #blocked = new Map<string, Blocked>();
  #dialogs: Dialog[] = [];
  #omitted = 0;
  #dialogsOmitted = 0;

  block(target: string, reason: string): void {
    if (this.#blocked.has(target)) return;
    if (this.#blocked.size >= MOST_ENTRIES) this.#omitted++;
    else this.#blocked.set(target, { target: target.slice(0, LONGEST_TEXT), reason });
  }

  dialog(dialog: Dialog): void {
    if (this.#dialogs.length >= MOST_ENTRIES) this.#dialogsOmitted++;
    else this.#dialogs.push({ ...dialog, message: dialog.message.slice(0, LONGEST_TEXT) });
  }

  /** Everything since the last time. */
  take(): JournalEntries {
    const entries = {
      blocked: [...this.#blocked.values()],
      ...(this.#omitted > 0 && { blocked_omitted: this.#omitted }),
      ...(this.#dialogs.length > 0 && { dialogs: this.#dialogs }),
      ...(this.#dialogsOmitted > 0 && { dialogs_omitted: this.#dialogsOmitted }),
    };
    this.#blocked.clear();
    this.#dialogs = [];
    this.#omitted = this.#dialogsOmitted = 0;
    return entries;
  }
}

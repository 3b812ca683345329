import { quoted, suggestion } from "../core/text.ts";
import { type Command, type Input, usageError } from "./command.ts";
import { list, show } from "./evidence/calls.ts";
import { follow } from "./evidence/follow.ts";
import { exportTo, prune, verify } from "./evidence/ledger.ts";
import { TOOLS_FLAG } from "./operator.ts";

const FLAGS = {
  tool: { value: "NAME", help: "list: only calls of this tool" },
  status: { value: "STATUS", help: "list: an envelope's status, refused or unfinished" },
  principal: { value: "NAME", help: "list: only this caller's calls" },
  host: { value: "NAME", help: "list: only calls on this host" },
  since: { value: "WHEN", help: "list: from an age (2h) or a UTC time (2026-01-31T09:00) on" },
  until: { value: "WHEN", help: "list: before an age or a UTC time" },
  limit: { value: "N", help: "list: the newest N that match (default 100)" },
  follow: { help: "list: print every record as a JSON line, and go on as more come" },
  after: { value: "SEQ", help: "list --follow: start after this record" },
  key: { value: "FILE", multiple: true, help: "verify: require signatures by this public key" },
  head: { value: "HEAD", multiple: true, help: "verify: require this head, printed earlier" },
  ignore: { value: "CHAIN", multiple: true, help: "verify, prune: accept this chain's fault" },
  "older-than": { value: "AGE", help: "prune: an age such as 90d (s, m, h, d or w)" },
} as const;

interface Action {
  readonly usage: string;
  /** The fewest and the most words that may follow it. */
  readonly words: readonly [number, number];
  readonly flags: readonly (keyof typeof FLAGS)[];
  run(input: Input, words: readonly string[]): Promise<number>;
}

const ACTIONS = new Map<string, Action>(Object.entries(
  {
    list: {
      usage: "evidence list [BUNDLE] [--tool NAME] [--status STATUS] [--since WHEN] [--until WHEN]",
      words: [0, 1],
      flags: ["tool", "status", "principal", "host", "since", "until", "limit", "follow", "after"],
      run(input, words) {
        if (input.has("follow")) return follow(input, words);
        if (input.has("after")) throw usageError("--after applies only with --follow");
        return list(input, words);
      },
    },
    show: { usage: "evidence show SCAN_ID [BUNDLE]", words: [1, 2], flags: [], run: show },
    verify: {
      usage: "evidence verify [BUNDLE] [--key FILE] [--head HEAD]",
      words: [0, 1],
      flags: ["key", "head", "ignore"],
      run: verify,
    },
    prune: {
      usage: "evidence prune --older-than AGE",
      words: [0, 0],
      flags: ["older-than", "ignore"],
      run: prune,
    },
    export: { usage: "evidence export BUNDLE", words: [1, 1], flags: [], run: exportTo },
  } satisfies Record<string, Action>,
));

function chooseAction(input: Input): Action {
  const [name = "", ...words] = input.positionals;
  const action = ACTIONS.get(name);
  if (!action) {
    const choices = `choose one of ${[...ACTIONS.keys()].join(", ")}`;
    if (!name) throw usageError(`evidence needs an action: ${choices}`);
    throw usageError(
      `unknown action ${quoted(name)}: ${suggestion(name, ACTIONS.keys()) ?? choices}`,
    );
  }
  const [fewest, most] = action.words;
  if (words.length < fewest || words.length > most || words.includes("") || input.rest.length > 0) {
    throw usageError(`expected: toolclad ${action.usage}`);
  }
  const stray = Object.keys(FLAGS).find((flag) =>
    input.has(flag) && !action.flags.some((own) => own === flag)
  );
  if (stray) throw usageError(`--${stray} does not apply to 'evidence ${name}'`);
  return action;
}

const command: Command = {
  usage: [...ACTIONS.values()].map((action) => action.usage),
  description: "Read, verify, prune or export the ledger of calls",
  flags: { ...FLAGS, ...TOOLS_FLAG },
  examples: [
    "toolclad evidence list --status refused --since 1d",
    "toolclad evidence list --follow --after 1204",
    "toolclad evidence verify --key public.pem",
    "toolclad evidence prune --older-than 90d",
    "toolclad evidence export audit",
  ],
  run: (input) => chooseAction(input).run(input, input.positionals.slice(1)),
};

export default command;

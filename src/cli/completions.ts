import { own } from "../core/data.ts";
import { quoted } from "../core/text.ts";
import { candidates, type Commands } from "./candidates.ts";
import { type Command, EXIT, usageError } from "./command.ts";
import { print } from "./print.ts";

/** Each asks toolclad itself, so that it knows the tools of the folder that the user is in. */
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_toolclad() {
  local words line=\${COMP_LINE:0:COMP_POINT}
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  # Bash replaces only what follows the last = or : of a word.
  local word=\${words[\${#words[@]}-1]} candidate
  local typed=\${word%"\${word##*[=:]}"}
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("\${candidate#"$typed"}")
  done < <(toolclad completions -- "\${words[@]:1}" 2>/dev/null)
  [[ \${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _toolclad toolclad`,
  zsh: `#compdef toolclad
_toolclad() {
  local -a found
  found=(\${(f)"$(toolclad completions -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  (( $#found )) || { _files; return; }
  compadd -S '' -- \${(M)found:#*=}
  compadd -- \${found:#*=}
}
if [[ $funcstack[1] == _toolclad ]]; then _toolclad "$@"; else compdef _toolclad toolclad; fi`,
  fish: `function __toolclad_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l found (toolclad completions -- $words[2..-1] "$word" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$word"
    end
end
complete -c toolclad -f -a '(__toolclad_complete)'`,
};

/** It is given the table of commands, which lists this one too. */
export const completions = (commands: Commands): Command => ({
  usage: ["completions bash|zsh|fish"],
  description: "Prints a script that completes commands, flags, tools and their arguments.",
  flags: {},
  examples: ["toolclad completions bash", "toolclad completions fish"],
  async run({ positionals, rest }) {
    // The scripts call it so, with the words typed so far.
    if (positionals.length === 0 && rest.length > 0) {
      const found = await candidates(rest, commands);
      if (found.length > 0) print(found.join("\n"));
      return EXIT.ok;
    }
    const script = positionals.length === 1 ? own(SCRIPTS, positionals[0]!) : undefined;
    if (!script) {
      const given = positionals.length > 0 ? `, not ${quoted(positionals.join(" "))}` : "";
      throw usageError(`name one shell: bash, zsh or fish${given}`);
    }
    print(script);
    return EXIT.ok;
  },
});

/** Writing for the POSIX shell on a host, which reads one line at a time. */

/**
 * The command that sshd hands to the login shell. It never varies, and means the same to every
 * shell, since no one way of quoting does. All else goes to `sh` on its standard input.
 */
export const REMOTE_COMMAND =
  `exec /usr/bin/env -i "HOME=$HOME" /bin/sh -c 'while IFS= read -r l; do eval "$l"; done'`;

/** Any text but NUL as one word. A line feed is written as `$nl`, which the first line sets. */
export function word(text: string): string {
  return `'${text.replaceAll("'", `'\\''`).replaceAll("\n", `'"$nl"'`)}'`;
}

export function words(texts: readonly string[]): string {
  return texts.map(word).join(" ");
}

/** Fixed text as one line. Its statements must end in `;`, and its comments have their own lines. */
export function oneLine(script: string): string {
  return script.replace(/^ *#.*$/gm, "").replace(/\s*\n\s*/g, " ").trim();
}

/** `look NAME` sets `found` to a program's path, by the same rule as on this machine. */
export const LOOK = oneLine(`
  look() {
    case $1 in /*) found=$1; [ -f "$1" ] && [ -x "$1" ]; return;; esac;
    rest=$PATH:;
    while [ "$rest" ]; do
      found=\${rest%%:*}/$1 rest=\${rest#*:};
      [ -f "$found" ] && [ -x "$found" ] && return;
    done;
    return 1;
  };
`);

/**
 * `follow PATH` sets `at` to where a path leads, even if its end does not exist, and `kind` to what
 * is there. In a folder that the account may not search, a link would go unseen: that is `closed`.
 */
export const FOLLOW = oneLine(`
  follow() {
    at= rest=$1/ hops=0 kind=closed;
    while [ "$rest" ]; do
      part=\${rest%%/*} rest=\${rest#*/};
      case $part in ''|.) continue;; ..) at=\${at%/*}; continue;; esac;
      [ -d "$at/" ] && [ ! -x "$at/" ] && return;
      if [ -L "$at/$part" ]; then
        [ $((hops += 1)) -le 40 ] || { kind=loop; return; };
        to=$(readlink "$at/$part" && echo x) || return;
        case $to in /*) at=;; esac;
        rest=\${to%?x}/$rest;
      else at=$at/$part; fi;
    done;
    at=\${at:-/} kind=none;
    [ -e "$at" ] && kind=other;
    [ -f "$at" ] && kind=file;
    [ -d "$at" ] && kind=dir;
  };
`);

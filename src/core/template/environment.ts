import type { Table } from "../data.ts";
import { quoted } from "../text.ts";
import type { KeyPath, Report } from "../toml/source.ts";
import { type Parts, placeholderNames, secretName, splitPlaceholders } from "./placeholders.ts";
import { repeats, type Vocabulary } from "./tokens.ts";

/** Variables through which a program, or its loader, would run other code. */
const LOADS_CODE = new RegExp(
  `^(?:${
    [
      "PATH|LD_.*|DYLD_.*|GCONV_PATH|LOCPATH|NLSPATH|GLIBC_TUNABLES|IFS|SHELL|ENV|BASH_ENV|BASH_FUNC_.*",
      "SHELLOPTS|BASHOPTS|PS4|PROMPT_COMMAND|ZDOTDIR|NODE_OPTIONS|NODE_PATH|BUN_OPTIONS|CLASSPATH",
      "PYTHON(?:PATH|HOME|STARTUP|INSPECT|USERBASE|BREAKPOINT|WARNINGS)|PERL(?:5LIB|LIB|5OPT|5DB)",
      "RUBY(?:OPT|LIB)|GEM_(?:HOME|PATH)|LUA_(?:INIT|PATH|CPATH).*|PHPRC|PHP_INI_SCAN_DIR|TCLLIBPATH",
      "JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|JDK_JAVA_OPTIONS|DOTNET_STARTUP_HOOKS|CORECLR_PROFILER.*",
      "OPENSSL_(?:CONF|ENGINES|MODULES)|LESSOPEN|LESSCLOSE|(?:SSH|GIT|SUDO)_ASKPASS",
      "GIT_(?:SSH|SSH_COMMAND|EXEC_PATH|EXTERNAL_DIFF|PROXY_COMMAND|TEMPLATE_DIR|CONFIG_(?:COUNT|PARAMETERS))",
      "(?:\\w+_|MAN)?EDITOR|VISUAL|BROWSER",
    ].join("|")
  })$`,
  "i",
);

/** These name a program too, and may only be set so that none runs. */
const PAGER = /^(?:\w+_|MAN)?PAGER$/i;
const NO_PAGER = ["", "cat"];

/** Splits text that may hold literals and secrets, and no other placeholder. */
export function compileSecretText(text: string, at: KeyPath, report: Report): Parts {
  const parts = splitPlaceholders(text);
  for (const name of placeholderNames(parts)) {
    if (secretName(name) !== undefined) continue;
    const message = `${at.join(".")} takes only literals and {_secret:name}, not '{${name}}'`;
    report(at, message, `write {{${name}}} for literal braces`);
  }
  return parts;
}

/** A value that callers choose freely could be an option, a path or code to the program. */
function declareValue(parts: Parts, at: KeyPath, { args, slots, report }: Vocabulary): void {
  for (const name of placeholderNames(parts)) {
    const arg = args.get(name);
    if (name.startsWith("_root:")) {
      slots.set(name, { kind: "root", root: name.slice("_root:".length) });
    } else if (arg?.type === "enum" && !repeats({ kind: "arg", arg })) {
      slots.set(name, { kind: "arg", arg });
    } else if (secretName(name) === undefined) {
      const rule = "takes only literals and {_secret:name}, {_root:name} or an enum argument";
      const help = arg
        ? `make '${name}' an enum with one value or a join, or pass it in exec or stdin`
        : `write {{${name}}} for literal braces`;
      report(at, `${at.join(".")} ${rule}, not '{${name}}'`, help);
    }
  }
}

export function compileEnvironment(
  env: Table<string>,
  at: KeyPath,
  names: Vocabulary,
): [string, Parts][] {
  const { report } = names;
  return Object.entries(env).map(([name, value]) => {
    const isPager = PAGER.test(name);
    if (!/^(?!__proto__$)[A-Za-z_]\w*$/.test(name)) {
      report([...at, name], `${quoted(name)} is not a variable name`, "use letters, digits and _");
    } else if (isPager ? !NO_PAGER.includes(value) : LOADS_CODE.test(name)) {
      const help = name === "PATH"
        ? "the operator adds folders with [runtime] path"
        : isPager
        ? 'to turn the pager off, set it to "cat" or ""'
        : "remove it";
      report([...at, name], `the variable ${name} can load code, and is refused`, help);
    } else if (name.startsWith("TOOLCLAD_")) {
      report([...at, name], `the variable ${name} is reserved`, "use another prefix");
    }
    const parts = splitPlaceholders(value);
    declareValue(parts, [...at, name], names);
    return [name, parts];
  });
}

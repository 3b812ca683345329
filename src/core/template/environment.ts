import type { Table } from "../data.ts";
import { quoted } from "../text.ts";
import type { KeyPath, Report } from "../toml/source.ts";
import { type Parts, placeholderNames, secretName, splitPlaceholders } from "./placeholders.ts";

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
      "(?:\\w+_|MAN)?(?:PAGER|EDITOR)|VISUAL|BROWSER",
    ].join("|")
  })$`,
  "i",
);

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

export function compileEnvironment(
  env: Table<string>,
  at: KeyPath,
  report: Report,
): [string, Parts][] {
  return Object.entries(env).map(([name, value]) => {
    if (!/^(?!__proto__$)[A-Za-z_]\w*$/.test(name)) {
      report([...at, name], `${quoted(name)} is not a variable name`, "use letters, digits and _");
    } else if (LOADS_CODE.test(name)) {
      const help = name === "PATH" ? "the operator adds folders with [runtime] path" : "remove it";
      report([...at, name], `the variable ${name} can load code, and is refused`, help);
    } else if (name.startsWith("TOOLCLAD_")) {
      report([...at, name], `the variable ${name} is reserved`, "use another prefix");
    }
    return [name, compileSecretText(value, [...at, name], report)];
  });
}

import { Rejection } from "../../core/rejection.ts";
import { dirname } from "../../platform/path.ts";
import { readTextFile } from "../../project/files.ts";
import { ansibleHosts } from "./ansible.ts";
import { readAnsibleIni } from "./ansible_ini.ts";
import { readAnsibleYaml } from "./ansible_yaml.ts";
import { type FoundHosts, unreadable } from "./found.ts";
import { sshConfigHosts } from "./ssh_config.ts";

/** Reads an Ansible inventory or an ssh configuration, told apart by what it holds. */
export function readHosts(file: string): FoundHosts {
  const text = readTextFile(file, "invalid_config");
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim())
    .filter((line) => !/^([#;]|$)/.test(line));
  const isYaml = /\.(ya?ml|json)$/i.test(file) || /^(---|\{|[^\s[]+:(\s|$))/.test(lines[0] ?? "");
  const isSshConfig = !lines.some((line) => line.startsWith("[")) &&
    lines.some((line) => /^(host|match|include)(\s*=|\s+(?!\S*=))/i.test(line));
  try {
    if (/^(#!|\$ANSIBLE_VAULT)/.test(text)) {
      const fix = "import what `ansible-inventory --list` prints for it";
      throw new Rejection(`it is a script or is encrypted; ${fix}`);
    }
    if (isSshConfig && !isYaml) return sshConfigHosts(file);
    return ansibleHosts((isYaml ? readAnsibleYaml : readAnsibleIni)(file, text), dirname(file));
  } catch (thrown) {
    throw thrown instanceof Rejection ? unreadable(file, thrown.message) : thrown;
  }
}

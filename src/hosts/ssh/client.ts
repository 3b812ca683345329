/** The system's ssh, held to settings that the operator's configuration cannot loosen. */
import { ToolCladError } from "../../core/errors.ts";
import { visible } from "../../core/text.ts";
import { platform } from "../../platform/mod.ts";
import { join } from "../../platform/path.ts";
import { resolveProgram, searchPath } from "../../process/program.ts";
import { REMOTE_COMMAND } from "../shell.ts";

/** All that decides which login a connection is. */
export interface Destination {
  readonly address: string;
  readonly port?: number | undefined;
  readonly user?: string | undefined;
  /** As ssh's `-J` takes it. */
  readonly jump?: string | undefined;
  /** `[ssh] config`. */
  readonly configFile?: string | undefined;
  /** Where ssh runs, and so where the relative paths in its configuration start. */
  readonly cwd?: string | undefined;
}

/** In a file, since ssh hands its `-F` on to a jump, but none of its `-o`. The first value wins. */
const FIXED = [
  "BatchMode yes",
  "StrictHostKeyChecking yes",
  "NoHostAuthenticationForLocalhost no",
  "ForwardAgent no",
  "ForwardX11 no",
  "ClearAllForwardings yes",
  "Tunnel no",
  "PermitLocalCommand no",
  "RemoteCommand none",
  "RequestTTY no",
  // Clients before 8.7 lack these three. This line displaces the operator's, and so has macOS's too.
  "IgnoreUnknown ForkAfterAuthentication,StdinNull,SessionType,UseKeychain,AddKeysToAgent",
  "ForkAfterAuthentication no",
  "StdinNull no",
  "SessionType default",
  "ControlMaster no",
  "ControlPath none",
  "ControlPersist no",
  // This also keeps a server's banner out of what is read as ssh's own complaint.
  "LogLevel ERROR",
];

const DEFAULTS = ["ConnectTimeout 10", "ServerAliveInterval 10", "ServerAliveCountMax 3"];

/** What ssh needs to find keys and tickets. It gets nothing else, so it can send no secret on. */
const INHERITED = ["HOME", "USER", "LOGNAME", "SSH_AUTH_SOCK", "KRB5CCNAME", "KRB5_CONFIG"];

function included(configFile: string | undefined): string {
  if (configFile === undefined) return "~/.ssh/config /etc/ssh/ssh_config";
  // ssh passes over an included file that is missing, and reads the name as a pattern.
  const fault = /[\p{Cc}"\\*?[%$]/u.test(configFile)
    ? `has one of " \\ * ? [ % $ in its path, which ssh would expand; move it`
    : platform.files.stat(configFile)?.kind !== "file" && "is not a file; make it, or name another";
  if (!fault) return `"${configFile}"`;
  throw new ToolCladError("invalid_config", `[ssh] config, ${visible(configFile)}, ${fault}`);
}

/** Longer than a login may take, before which a folder has no socket yet. */
const ABANDONED_MS = 300_000;
const swept = new Set<string>();

/** A toolclad that was killed leaves its folders. Its ssh has ended, and taken the socket away. */
function removeAbandoned(base: string): void {
  if (swept.has(base)) return;
  swept.add(base);
  const { files } = platform;
  try {
    for (const { name, kind } of files.list(base)) {
      const dir = join(base, name);
      const info = kind === "dir" && /^toolclad-ssh-[\da-f]{16}$/.test(name) && files.lstat(dir);
      if (!info || info.uid !== platform.uid() || Date.now() - info.modifiedMs < ABANDONED_MS) {
        continue;
      }
      if (!files.lstat(join(dir, "socket"))) files.removeTree(dir).catch(() => {});
    }
  } catch {
    // Tidying is no reason to refuse a call.
  }
}

/** A socket's path is short, and ssh puts the configuration's path in a shell command. */
function privateFolder(): string {
  const temp = platform.tempDir();
  const base = /^\/[\w./-]{0,50}$/.test(temp) ? temp : "/tmp";
  removeAbandoned(base);
  const dir = join(base, `toolclad-ssh-${platform.randomHex(8)}`);
  platform.files.makeDir(dir);
  return dir;
}

export interface SshCommand {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
}

/** The commands that open one connection and share it. */
export interface Client {
  readonly master: SshCommand;
  readonly session: SshCommand;
  remove(): Promise<void>;
}

export function makeClient(destination: Destination): Client {
  const { address, port, user, jump, configFile, cwd = "/" } = destination;
  const program = resolveProgram("ssh", { projectRoot: "/", extraPath: [] });
  const settings = [...FIXED, `Include ${included(configFile)}`, "Host *", ...DEFAULTS];
  const dir = privateFolder();
  platform.files.create(join(dir, "config"), `${settings.join("\n")}\n`);
  const env: Record<string, string> = { PATH: platform.env("PATH") ?? searchPath([]) };
  for (const name of INHERITED) {
    const value = platform.env(name);
    if (value !== undefined) env[name] = value;
  }
  // For the ssh in a ProxyCommand, which does not get these settings.
  env.SSH_ASKPASS_REQUIRE = "never";
  const args = [
    ...["-F", join(dir, "config"), "-S", join(dir, "socket")],
    ...port === undefined ? [] : ["-p", `${port}`],
    ...user === undefined ? [] : ["-l", user],
    ...jump === undefined ? [] : ["-J", jump],
    ...["--", address, REMOTE_COMMAND],
  ];
  return {
    master: { program, args: ["-M", ...args], cwd, env },
    session: { program, args, cwd, env },
    remove: () => platform.files.removeTree(dir).catch(() => {}),
  };
}

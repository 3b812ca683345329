/** What toolclad knows about particular programs, by the last part of their path. */

const LONGEST_FILE_NAME = 255;

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

const INTERPRETERS = words(`
  sh bash zsh dash ksh mksh csh tcsh fish ash rbash busybox toybox pwsh powershell cmd eval
  python pypy perl ruby irb node nodejs deno bun lua luajit php awk gawk mawk nawk tclsh wish expect
  rscript osascript`);

const LAUNCHERS = words(`
  env xargs sudo doas su runuser pkexec nohup timeout nice ionice chrt taskset setsid stdbuf time
  watch flock chroot unshare nsenter setpriv prlimit strace ltrace script parallel systemd-run
  npx bunx uvx exec command`);

const EGRESS = words(`
  curl wget nmap nc ncat netcat masscan telnet ssh ping fping httpie http wfuzz ffuf hydra nikto`);

const READS_AT_FILES = words("curl curlie http https httpie xh xhs gh az grpcurl hurl");

const INSPECTS_HOST = words(`
  ps top pgrep pstree ss netstat lsof df mount findmnt lsblk ip ifconfig who w systemctl journalctl
  pidof pmap fuser lsfd lsns lslocks lsipc ipcs nstat route arp`);

/** These join their arguments into a line for a shell on the far side. */
const REMOTE_SHELLS = words("ssh rsh");
/** These hand the path in host:path to such a shell, or expand it as one would. */
const REMOTE_COPIES = words("scp rcp rsync");

export function programName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

function isAmong(names: ReadonlySet<string>): (path: string) => boolean {
  return (path) => {
    const name = programName(path).slice(0, LONGEST_FILE_NAME).toLowerCase().replace(/\.exe$/, "");
    // python3.12, perl5.36-x86_64-linux-gnu, nc.openbsd
    return names.has(name) ||
      names.has(name.replace(/-?\d+\.\d.*$|(?<=..)\d+$|\.(?:openbsd|traditional)$/, ""));
  };
}

/** A shell, an interpreter, or a program that only launches another. */
export const isInterpreter: (path: string) => boolean = isAmong(
  new Set([...INTERPRETERS, ...LAUNCHERS]),
);
export const isEgressProgram: (path: string) => boolean = isAmong(EGRESS);
export const readsAtFiles: (path: string) => boolean = isAmong(READS_AT_FILES);
export const inspectsHost: (path: string) => boolean = isAmong(INSPECTS_HOST);
/** Whether the program, or one that it launches, may read more into a word than its text. */
export const rereadsWords: (path: string) => boolean = isAmong(
  new Set([...READS_AT_FILES, ...REMOTE_SHELLS, ...REMOTE_COPIES, ...LAUNCHERS]),
);
export const isRemoteCopy: (path: string) => boolean = isAmong(REMOTE_COPIES);
export const isRemoteShell: (path: string) => boolean = isAmong(REMOTE_SHELLS);

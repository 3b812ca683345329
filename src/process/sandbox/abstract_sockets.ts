/**
 * Abstract Unix sockets belong to a network namespace, so a tool that shares the host's network
 * could reach the host's: X11, D-Bus, containerd. Landlock closes them, from Linux 6.12. Neither
 * bubblewrap nor our runtimes can make its system calls, and Perl is the one common program that can.
 */
import { own } from "../../core/data.ts";
import { readProc } from "../proc.ts";
import { findSystemProgram } from "../program.ts";

const PRCTL = { x86_64: 157, aarch64: 167 };

/** Asks for Landlock's version; then makes a ruleset with only this scope, and enters it. */
const script = (prctl: number): string => `
if (syscall(444, 0, 0, 1) >= 6) {
  my $scope = pack("Q3", 0, 0, 1);
  my $ruleset = syscall(444, $scope, 24, 0);
  $ruleset >= 0 && syscall(${prctl}, 38, 1, 0, 0, 0) == 0 && syscall(446, $ruleset, 0) == 0
    or die "cannot close the host's abstract sockets: $!\\n";
  print "closed" unless @ARGV;
}
@ARGV or exit;
exec { $ARGV[0] } @ARGV or die "$ARGV[0]: $!\\n"`;

/** Keeps Perl quiet about a locale that is not installed. */
export const PERL_VARIABLES = { PERL_BADLANG: "0" };

let prefix: string[] | undefined;

/** What to put before an argv to close them, if anything. Run alone, it prints whether it can. */
export function closingAbstractSockets(): string[] {
  if (prefix) return prefix;
  const perl = findSystemProgram("perl");
  const prctl = own(PRCTL, readProc("sys/kernel/arch")?.trim() ?? "");
  const [major = 0, minor = 0] = (readProc("sys/kernel/osrelease") ?? "").split(".", 2)
    .map((part) => parseInt(part));
  const isRecent = major > 6 || (major === 6 && minor >= 12);
  return prefix = perl && prctl && isRecent ? [perl, "-e", script(prctl), "--"] : [];
}

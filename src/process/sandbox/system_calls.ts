/** The sandbox's system-call filter: a classic BPF program, the same on x86-64 and arm64. */

/** Each call's number on x86-64 and on arm64. */
type Call = readonly [number, number];

/** The kernel's names for those two. A program of any other kind, 32-bit too, is killed. */
const ARCHITECTURES = [0xc000003e, 0xc00000b7] as const;
/** On x86-64, numbers from here on belong to the x32 convention. */
const FIRST_X32_CALL = 0x40000000;

const FORBIDDEN: Record<string, Call> = {
  ptrace: [101, 117],
  process_vm_readv: [310, 270],
  process_vm_writev: [311, 271],
  pidfd_getfd: [438, 438],
  add_key: [248, 217],
  request_key: [249, 218],
  keyctl: [250, 219],
  bpf: [321, 280],
  perf_event_open: [298, 241],
  userfaultfd: [323, 282],
};

/** These seem not to exist, so that libraries use the older calls, which the filter can read. */
const ABSENT: Record<string, Call> = {
  io_uring_setup: [425, 425],
  io_uring_enter: [426, 426],
  io_uring_register: [427, 427],
  clone3: [435, 435],
};

const CLONE: Call = [56, 220];
const UNSHARE: Call = [272, 97];
const IOCTL: Call = [16, 29];
const SOCKET: Call = [41, 198];
const CLONE_NEWUSER = 0x10000000;
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];
/** It reaches a virtual machine's host, whatever the network namespace. */
const AF_VSOCK = 40;

type Instruction = readonly [code: number, ifTrue: number, ifFalse: number, operand: number];

const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06];
const [NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT] = [0, 4, 16];
const ALLOW: Instruction = [RETURN, 0, 0, 0x7fff0000];
const KILL: Instruction = [RETURN, 0, 0, 0x80000000];
const EPERM: Instruction = [RETURN, 0, 0, 0x00050000 + 1];
const ENOSYS: Instruction = [RETURN, 0, 0, 0x00050000 + 38];

const load = (offset: number): Instruction => [LOAD, 0, 0, offset];

/** Runs `body`, which must return, if the loaded word passes the test against any of `operands`. */
function when(test: number, operands: readonly number[], body: Instruction[]): Instruction[] {
  const tests = operands.map((operand, at): Instruction => {
    const left = operands.length - 1 - at;
    return [test, left, left === 0 ? body.length : 0, operand];
  });
  return [...tests, ...body];
}

/** The kernel reads only the low half of each of these arguments, so the filter does too. */
function forbidArgument(index: number, test: number, operands: number[]): Instruction[] {
  return [load(ARGUMENTS_AT + 8 * index), ...when(test, operands, [EPERM]), ALLOW];
}

function rulesFor(column: 0 | 1, nestsSandbox: boolean): Instruction[] {
  const on = (calls: Call[], body: Instruction[]): Instruction[] =>
    when(IF_EQUAL, calls.map((call) => call[column]), body);
  return [
    load(NUMBER_AT),
    ...when(IF_AT_LEAST, [FIRST_X32_CALL], [ENOSYS]),
    ...on(Object.values(FORBIDDEN), [EPERM]),
    ...on(Object.values(ABSENT), [ENOSYS]),
    ...on([IOCTL], forbidArgument(1, IF_EQUAL, [TIOCSTI, TIOCLINUX])),
    ...on([SOCKET], forbidArgument(0, IF_EQUAL, [AF_VSOCK])),
    ...nestsSandbox ? [] : on([CLONE, UNSHARE], forbidArgument(0, IF_ANY_BIT, [CLONE_NEWUSER])),
    ALLOW,
  ];
}

/** The filter as bubblewrap reads it. `nestsSandbox` leaves user namespaces to the program. */
export function systemCallFilter(nestsSandbox: boolean): Uint8Array {
  const program = [
    load(ARCHITECTURE_AT),
    ...([0, 1] as const).flatMap((column) =>
      when(IF_EQUAL, [ARCHITECTURES[column]], rulesFor(column, nestsSandbox))
    ),
    KILL,
  ];
  const view = new DataView(new ArrayBuffer(8 * program.length));
  for (const [at, [code, ifTrue, ifFalse, operand]] of program.entries()) {
    view.setUint32(8 * at, code | ifTrue << 16 | ifFalse << 24, true);
    view.setUint32(8 * at + 4, operand, true);
  }
  return new Uint8Array(view.buffer);
}

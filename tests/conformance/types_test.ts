// The format's "Type System": core types, extended types, value hygiene and custom types.
import assert from "node:assert/strict";
import { buildCommand, loadManifest, validateArg, validateArgIn, validateArgs } from "../../mod.ts";
import { argsToml, commandToml, refuses, refusesToLoad } from "../support/manifests.ts";
import { libraryProject, REPO } from "../support/project.ts";

type Row = [definition: object, accepted: [unknown, unknown?][], refused: [unknown, RegExp][]];

const TYPES: Record<string, Row> = {
  "string": [{}, [["a-b_c.d"], ["*?~%=,@:#"], ["Zoë"], [7, "7"]], [["a;b", /metacharacter/], [
    {},
    /single value/,
  ]]],
  "string with a pattern": [{ pattern: "a+|b" }, [["aaa"], ["b"]], [["ab", /pattern/], [
    "xb",
    /pattern/,
  ]]],
  "integer": [
    { min: 1, max: 64 },
    [["+5", 5], ["005", 5], [64]],
    [["0", /below minimum 1/], [65, /exceeds maximum 64/], ["1.0", /integer/], ["1e1", /integer/], [
      " 1",
      /integer/,
    ]],
  ],
  "integer with clamp": [{ min: 1, max: 64, clamp: true }, [["-5", 1], ["9".repeat(30), 64]], [[
    "x",
    /integer/,
  ]]],
  "integer without bounds": [{}, [["9007199254740993"], ["-0", 0]], [["-1", /start with '-'/], [
    2 ** 53,
    /2\^53/,
  ]]],
  "integer that may be negative": [{ allow_leading_dash: true }, [["-1", -1]], [[
    "--1",
    /integer/,
  ]]],
  "number": [
    { min_float: 0, max_float: 1 },
    [[".5", 0.5], ["1.", 1], ["1e-1", 0.1]],
    [["NaN", /finite/], ["inf", /finite/], ["1e999", /finite/], ["0x1", /finite/], [
      1.5,
      /exceeds/,
    ]],
  ],
  "number with clamp": [{ min: 1, max: 2, clamp: true }, [["-3", 1], [9.5, 2]], [[
    "Infinity",
    /finite/,
  ]]],
  "port": [{}, [["1", 1], ["0443", 443], [65535]], [[0, /1-65535/], [65536, /1-65535/], [
    "+80",
    /1-65535/,
  ]]],
  "boolean": [{}, [["TRUE", true], ["False", false], [true]], [["yes", /boolean/], [1, /boolean/]]],
  "enum": [{ allowed: ["a", "-b; c"] }, [["a"], ["-b; c"]], [["A", /one of: a, -b; c/], [
    "a\0",
    /NUL/,
  ]]],
  "scope_target": [
    {},
    [["Example.com"], ["localhost"], ["10.0.0.1"], ["10.0.1.0/24"], ["2001:db8::1"], [
      "2001:db8::/32",
    ]],
    [
      ["*.example.com", /wildcards/],
      ["bücher.example", /ASCII/],
      ["XN--bcher-kva.example", /punycode/],
      ["../etc", /path/],
      ["a/b", /path/],
      ["127.1", /non-canonical/],
      ["0x7f000001", /non-canonical/],
      ["2130706433", /non-canonical/],
      ["010.0.0.1", /non-canonical/],
      ["10.0.0.1-9", /non-canonical/],
      ["a_b.example", /hostname/],
      ["example.com.", /hostname/],
      [`${"a".repeat(64)}.com`, /hostname/],
    ],
  ],
  "url": [
    {},
    [["https://example.com/a?b=1#c"], ["HTTP://example.com:8080"]],
    [
      ["example.com", /must be a URL/],
      ["ssh://example.com", /scheme/],
      ["https://u:p@example.com/", /userinfo/],
      ["https://example.com:0/", /port/],
      ["https://example.com/?a=1&b=2", /metacharacter/],
      ["http://[2001:db8::1]/", /metacharacter/],
      ["http://0x7f.1/", /non-canonical/],
      ["http:///x", /host/],
    ],
  ],
  "url with schemes": [
    { schemes: ["ssh", "file"] },
    [["ssh://example.com"]],
    [["https://example.com", /scheme/], ["file:///etc/passwd", /never allowed/]],
  ],
  "path": [
    {},
    [["a/b.txt"], ["a..b"], ["./a"]],
    [["/etc/shadow", /absolute/], ["C:/x", /absolute/], ["C:\\x", /backslash/], [
      "a/../b",
      /'\.\.'/,
    ], ["..", /'\.\.'/]],
  ],
  "ip_address": [
    {},
    [["192.0.2.1"], ["2001:db8::1"], ["::ffff:192.0.2.1"]],
    [["192.0.2.01", /canonical/], ["192.0.2", /canonical/], ["2001:db8::1%lo", /canonical/], [
      "example.com",
      /canonical/,
    ]],
  ],
  "cidr": [{}, [["10.0.1.5/24"], ["2001:db8::/128"]], [["10.0.1.0", /CIDR/], [
    "10.0.1.0/33",
    /CIDR/,
  ], ["2001:db8::/129", /CIDR/]]],
  "msf_options": [
    {},
    [["set RHOSTS 10.0.0.1; set RPORT 80"], ["USER_AGENT a b;;"]],
    [["rhosts 1", /KEY VALUE/], ["RHOSTS", /KEY VALUE/], ["A 1; exploit", /KEY VALUE/], [
      "A $x",
      /metacharacter/,
    ]],
  ],
  "duration": [{}, [["30"], ["5m"], ["1h30m"], ["2s500ms"]], [["m", /duration/], [
    "30m1h",
    /duration/,
  ], ["1.5h", /duration/]]],
  "regex_match": [{ pattern: "^exploit/[a-z/]+$" }, [["exploit/unix/a"]], [[
    "xexploit/a",
    /pattern/,
  ]]],
};

for (const [title, [keys, accepted, refused]] of Object.entries(TYPES)) {
  Deno.test(`Type System: ${title}`, () => {
    const definition = { type: title.split(" ")[0], ...keys };
    for (const [given, wanted = given] of accepted) {
      assert.equal(validateArg(definition, given), wanted);
    }
    for (const [given, why] of refused) {
      refuses(() => validateArg(definition, given), "invalid_arguments", why);
    }
    refuses(() => validateArg(definition, "1\0"), "invalid_arguments", /NUL bytes/);
  });
}

Deno.test("Type System: credential_file is a relative path to a file that exists", () => {
  const definition = { type: "credential_file" };
  assert.equal(validateArg(definition, "deno.json"), `${REPO}deno.json`);
  refuses(() => validateArg(definition, "missing.txt"), "invalid_arguments", /does not exist/);
  refuses(() => validateArg(definition, "src"), "invalid_arguments", /not a regular file/);
  refuses(() => validateArg(definition, "/etc/passwd"), "invalid_arguments", /absolute/);
});

const STRING_DERIVED = [
  "string",
  "path",
  "credential_file",
  "regex_match",
  "url",
  "scope_target",
  "duration",
  "msf_options",
];

Deno.test("Value Hygiene: every string-derived type makes the checks, in order", () => {
  const faults: [string, RegExp][] = [
    ["- '\x01\0", /NUL bytes/],
    ["- '\x7f", /control characters/],
    ["- '", /quote or backslash/],
    ['-"', /quote or backslash/],
    ["-\\", /quote or backslash/],
    ["-\u2003;", /whitespace/],
    ["-;", /must not start with '-' or '\+'/],
    ["+a", /must not start with '-' or '\+'/],
    ...[..."|&$`(){}[]<>!"].map((mark): [string, RegExp] => [`a${mark}`, /shell metacharacter/]),
  ];
  for (const type of STRING_DERIVED) {
    for (const [value, why] of faults) {
      if (type === "msf_options" && why.source === "whitespace") continue;
      refuses(() => validateArg({ type, pattern: ".*" }, value), "invalid_arguments", why);
    }
  }
});

Deno.test("Value Hygiene: the opt-ins", () => {
  const spaced = { type: "string", allow_whitespace: true };
  assert.equal(validateArgIn(spaced, "a b\u00a0c", { execMode: true }), "a b\u00a0c");
  refuses(() => validateArgIn(spaced, "a\tb", { execMode: true }), "invalid_arguments", /control/);
  refuses(() => validateArg(spaced, "a b"), "invalid_arguments", /whitespace/);
  assert.equal(validateArg({ type: "string", allow_leading_dash: true }, "-v"), "-v");
});

Deno.test("Value Hygiene: a pattern that would backtrack for ever is refused like any other", () => {
  const value = `${"a".repeat(4000)}b`;
  refuses(
    () => validateArg({ type: "string", pattern: "^(a+)+$" }, value),
    "invalid_arguments",
    /pattern/,
  );
});

Deno.test("Custom Types: found by walking up, and their constraints win", () => {
  const args = argsToml({
    proto: 'type = "protocol", allowed = ["telnet"]',
    rate: 'type = "rate", default = 5',
  });
  using project = libraryProject({
    "toolclad.toml":
      '[types]\nprotocol = { base = "enum", allowed = ["ssh"] }\nrate = { base = "integer", max = 9 }',
    "a/b/t.clad.toml": commandToml(["echo", "{proto}", "{rate}"], { args }),
  });
  const manifest = loadManifest(project.path("a/b/t.clad.toml"));
  assert.deepEqual(buildCommand(manifest, { proto: "ssh" }).argv, ["echo", "ssh", "5"]);
  refuses(
    () => validateArgs(manifest, { proto: "telnet", rate: 10 }),
    "invalid_arguments",
    /one of: ssh[^]*maximum 9/,
  );
  refusesToLoad(commandToml(["echo"], { args }), /unknown type 'protocol' for argument 'proto'/);
});

Deno.test("Custom Types: cannot carry host policy, and still count as network targets", () => {
  using project = libraryProject({ "toolclad.toml": '[types.host]\nbase = "scope_target"' });
  const load = (program: string, keys: string) => () =>
    loadManifest(
      project.write("t.clad.toml", commandToml([program, "{h}"], { args: argsToml({ h: keys }) })),
    );
  refuses(
    load("curl", 'type = "host", block_internal = true'),
    "invalid_manifest",
    /custom types cannot carry block_internal/,
  );
  refuses(
    load("echo", 'type = "host", scope_check = true'),
    "invalid_manifest",
    /scope_check is not supported for type/,
  );
  for (
    const [types, why] of [
      [
        '[types.host]\nbase = "string"\nblock_internal = true',
        /unknown key 'types.host.block_internal'/,
      ],
      ['[types.port]\nbase = "string"', /shadows a built-in type/],
      ['[types.host]\nbase = "strng"', /not built in[^]*did you mean 'string'/],
    ] as const
  ) {
    project.write("toolclad.toml", types);
    refuses(load("echo", 'type = "string"'), "invalid_config", why);
  }
});

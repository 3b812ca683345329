import assert from "node:assert/strict";
import * as fc from "fast-check";
import { buildCommand, execute, ToolCladError } from "../../mod.ts";
import { argsToml, commandTool, httpTool, scriptTool } from "../support/manifests.ts";
import { mockServer } from "../support/mock_server.ts";
import { libraryProject } from "../support/project.ts";

const RUNS = { seed: 2, numRuns: 1000 };
const piece = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.constantFrom(
      "a",
      "b",
      "1",
      " ",
      ".",
      "..",
      "/",
      "%2e",
      "%2F",
      "?",
      "#",
      "@",
      ":",
      "=",
      ",",
      "é",
    ),
  },
  {
    weight: 2,
    arbitrary: fc.constantFrom(
      "{v}",
      "{other}",
      "{{",
      "}",
      "{_secret:key}",
      "$&",
      "&",
      '"',
      "'",
      "\\",
      "\n",
      "-",
      "]",
    ),
  },
  { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 2 }) },
);
const hostile = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(""))
  .filter(Boolean);
const TYPES = [
  'type = "string", allow_whitespace = true',
  'type = "path", allow_whitespace = true',
  'type = "literal_text", multiline = true',
];

/** Checks `claim` on every value that is accepted, and that a fair number are. */
async function forAccepted<Result>(
  attempt: (v: string) => Result | Promise<Result>,
  claim: (result: Result, v: string) => void,
) {
  let accepted = 0;
  await fc.assert(
    fc.asyncProperty(hostile, async (v) => {
      let result: Result;
      try {
        result = await attempt(v);
      } catch (error) {
        return assert.ok(
          error instanceof ToolCladError && error.code === "invalid_arguments",
          String(error),
        );
      }
      accepted++;
      claim(result, v);
    }),
    RUNS,
  );
  assert.ok(accepted > 100, `only ${accepted} values were accepted`);
}

for (const keys of TYPES) {
  const args = argsToml({
    v: keys,
    list: `${keys}, list = true, max_items = 2`,
    other: 'type = "string", default = "o"',
  });

  Deno.test(`property: a value is one argv entry, never split or rescanned (${keys})`, async () => {
    const command = `conditionals.c = { when = "v != ''", template = "-e {v}" }`;
    const manifest = commandTool(["echo", "{v}", "--k={v}:{other}", "{_c}", "{list}"], {
      args,
      command,
    });
    await forAccepted((v) => buildCommand(manifest, { v, list: [v, v] }), ({ argv }, v) => {
      assert.deepEqual(argv, ["echo", v, `--k=${v}:o`, "-e", v, v, v]);
      assert.doesNotMatch(v, /^[-+]/);
    });
  });

  Deno.test(`property: a value never changes a URL's host, depth or query (${keys})`, async () => {
    const manifest = httpTool("https://api.example/a/{v}/b?q={v}&z=1", {
      args,
      http: 'query = { l = "{list}" }',
    });
    await forAccepted(
      (v) => execute(manifest, { v, list: [v, v] }, { dryRun: true }),
      ({ http_url }, v) => {
        const url = new URL(http_url!);
        assert.deepEqual([url.origin, url.hash], ["https://api.example", ""]);
        assert.deepEqual(url.pathname.split("/").map(decodeURIComponent), ["", "a", v, "b"]);
        assert.deepEqual([...url.searchParams], [["q", v], ["z", "1"], ["l", v], ["l", v]]);
      },
    );
  });

  Deno.test(`property: a value never changes a JSON body's structure (${keys})`, async () => {
    for (
      const body of [
        `body_template = '{"a":{"b":"<{v}>"},"l":{list}}'`,
        'json = { a = { b = "<{v}>" }, l = "{list}" }',
      ]
    ) {
      const manifest = httpTool("https://api.example/", { args, http: `method = "POST"\n${body}` });
      await forAccepted(
        (v) => execute(manifest, { v, list: [v] }, { dryRun: true }),
        ({ http_body }, v) =>
          assert.deepEqual(JSON.parse(http_body!), { a: { b: `<${v}>` }, l: [v] }),
      );
    }
  });
}

Deno.test("property: the command can be pasted into a shell, and gives the same argv", async () => {
  const manifest = commandTool(["printf", "%s\\0", "{v}"], { args: argsToml({ v: TYPES[2] }) });
  const values = (await fc.sample(hostile, RUNS)).filter((v) => !/^[-+]|[^\P{Cc}\n]/u.test(v));
  const script = values.map((v) => buildCommand(manifest, { v }).command).join("\n");
  const { stdout } = await new Deno.Command("sh", { args: ["-c", script] }).output();
  assert.deepEqual(
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(stdout).split("\0").slice(0, -1),
    values,
  );
});

Deno.test("property: a refused call never reaches a backend", async () => {
  using project = libraryProject({ "reached": "" });
  await using mock = mockServer();
  const parts = {
    args: argsToml({ v: 'type = "string"', n: 'type = "port", required = true' }),
    tool: "human_approval = true",
  };
  const tools = [
    scriptTool(`printf x >> ${project.path("reached")}`, parts, "{v}"),
    httpTool(`${mock.origin}/{v}`, parts),
  ];
  let ran = 0;
  const port = fc.oneof(fc.constant(80), fc.constantFrom(0, null, "x"));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...tools),
      hostile,
      port,
      fc.boolean(),
      async (tool, v, n, approve) => {
        await execute(tool, { v, n }, { approve }).then(
          () => ran++,
          (error) => assert.ok(error instanceof ToolCladError),
        );
        assert.equal(Deno.statSync(project.path("reached")).size + mock.requests.length, ran);
      },
    ),
    RUNS,
  );
  assert.ok(ran > 20 && ran < 500);
});

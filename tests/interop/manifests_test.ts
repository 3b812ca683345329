import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { interopTest } from "../support/needs.ts";
import { tempProject } from "../support/project.ts";

const CURL = ["curl", "-s", "-S", "-X", "GET", "--max-time", "25", "-w", "\\n%{http_code}"];
const NIKTO = ["-maxtime", "600s", "-Format", "json"];
const CALLS: [tool: string, args: object, argv: string[]][] = [
  ["whois_lookup", {}, ["whois", "example.com"]],
  ["dig_lookup", {}, ["dig", "+short", "example.com", "A"]],
  ["curl_fetch", { url: "https://example.com/" }, [...CURL, "https://example.com/"]],
  ["curl_fetch", { url: "https://example.com/", headers: "A: b" }, [
    ...CURL,
    "-H",
    "A: b",
    "https://example.com/",
  ]],
  ["nikto_scan", {}, ["nikto", "-h", "http://example.com:80", ...NIKTO]],
  ["nikto_scan", { max_rate: 5 }, [
    "nikto",
    "-h",
    "http://example.com:80",
    ...NIKTO,
    "-Plugins",
    "@@ALL",
    "-maxrate",
    "5",
  ]],
  ["nmap_scan", { scan_type: "ping" }, [
    "nmap",
    "-sn",
    "-PE",
    "--max-rate",
    "1000",
    "-oX",
    "OUTPUT",
    "--no-stylesheet",
    "-v",
    "example.com",
  ]],
];

interopTest(
  "upstream's manifests validate unchanged, and dry-run to the argv that they imply",
  async (dir) => {
    using project = tempProject();
    const examples = `${dir}/manifests/upstream/examples`;
    const { json: report } = await cli(project, ["validate", examples, "--portable", "--json"]);
    assert.deepEqual(report.files.map(({ ok }) => ok), [true, true, true, true, true]);
    for (const [tool, args, argv] of CALLS) {
      const given = JSON.stringify("url" in args ? args : { target: "example.com", ...args });
      const flags = ["--args-json", given, "--resolve", "example.com=93.184.215.14", "--json"];
      const { json } = await cli(project, ["test", `${examples}/${tool}.clad.toml`, ...flags]);
      const output = `${project.evidence}/${json.scan_id}-nmap/scan.xml`;
      assert.deepEqual(json.argv, argv.map((entry) => entry === "OUTPUT" ? output : entry));
    }
  },
);

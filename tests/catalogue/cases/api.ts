import assert from "node:assert/strict";
import { mockServer } from "../../support/mock_server.ts";
import { type Group, openBench } from "../bench.ts";

const TOKEN = "a-token-for-the-mock";
const ISSUE = { number: 7, title: "Slow", state: "open", user: { login: "someone" }, labels: [] };
const REPOSITORY = { owner: "acme", repo: "site.io" };

function answer(request: Request) {
  if (request.headers.get("authorization") !== `Bearer ${TOKEN}`) {
    return new Response("", { status: 401 });
  }
  if (request.method === "POST") {
    return Response.json({ ...ISSUE, html_url: "https://example.com/7" }, { status: 201 });
  }
  const pull = { ...ISSUE, number: 8, title: TOKEN, labels: [{ name: "bug" }], pull_request: {} };
  return Response.json([pull, ISSUE]);
}

export const api: Group = {
  programs: [],
  async open(tools, sandbox, stack) {
    const { origin, requests } = stack.use(mockServer(answer));
    const edit = (text: string) => {
      assert.ok(text.includes('url = "https://api.github.com/'));
      return text.replace("https://api.github.com", origin);
    };
    const env = { TOOLCLAD_SECRET_GITHUB_TOKEN: TOKEN };
    return { ...stack.use(await openBench(tools, sandbox, { edit, env })), requests };
  },
  cases: {
    async github_list_issues({ results, refuses, requests }) {
      const args = { ...REPOSITORY, labels: ["bug", "help wanted"] };
      const common = { state: "open", author: "someone" };
      assert.deepEqual((await results("github_list_issues", args)).issues, [
        { ...common, number: 8, title: "[redacted]", labels: ["bug"], is_pull_request: true },
        { ...common, number: 7, title: "Slow", labels: [], is_pull_request: false },
      ]);
      assert.equal(
        requests.at(-1).url,
        "/repos/acme/site.io/issues?state=open&labels=bug%2Chelp%20wanted&per_page=30",
      );
      await refuses("github_list_issues", { ...REPOSITORY, repo: ".." }, /repo/);
    },
    async github_create_issue({ results, requests }) {
      const issue = { title: "Fix login (urgent)!", body: 'It says "no".\nEvery time.' };
      const made = await results("github_create_issue", { ...REPOSITORY, ...issue });
      assert.deepEqual(made, { number: 7, url: "https://example.com/7" });
      const { method, url, body } = requests.at(-1);
      assert.deepEqual([method, url], ["POST", "/repos/acme/site.io/issues"]);
      assert.deepEqual(JSON.parse(body), issue);
    },
  },
};

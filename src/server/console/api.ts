/** `/api`: who is asking, and which answer they get. The page and `toolclad approvals` use it. */
import { isTable } from "../../core/data.ts";
import { ToolCladError } from "../../core/errors.ts";
import { quoted, visible } from "../../core/text.ts";
import { evidenceRoot } from "../../evidence/root.ts";
import { type Person, roleOf } from "../approvals/request.ts";
import { approvalView, summaryOf } from "../approvals/view.ts";
import { BodyReader } from "../transport/http_body.ts";
import type { Route, Site, Visit } from "../transport/site.ts";
import { LedgerViews } from "./ledger.ts";
import { failure, json, restated } from "./replies.ts";
import { renewed } from "./provider_login.ts";
import { sessionsOf } from "./sessions.ts";

/** Another site's page cannot send this header, since the API allows no cross-origin request. */
const PAGE_HEADER = "x-toolclad-console";
const MOST_BODY_BYTES = 16 * 1024;
const MOST_REASON = 1000;

interface Asked {
  readonly request: Request;
  readonly person: Person;
  /** What the groups of the path's pattern matched. */
  readonly words: readonly string[];
}

type Handler = readonly [method: string, path: RegExp, (asked: Asked) => Promise<Response>];

function isFromPage({ headers }: Request): boolean {
  return headers.has(PAGE_HEADER) &&
    (headers.get("sec-fetch-site") ?? "same-origin") === "same-origin";
}

function handlersOf({ service, toolbox, log }: Site): Handler[] {
  const { desk, running } = service;
  const config = () => toolbox.project().config;
  const bodies = new BodyReader(MOST_BODY_BYTES);
  const ledger = new LedgerViews(() => evidenceRoot(config()), service.state.fleet?.database);
  const unknown = (id: string): Response =>
    failure(404, `there is no approval request ${quoted(id)}; a restart ends those that wait`);

  async function answer({ request, person, words: [id = "", verb] }: Asked): Promise<Response> {
    const { headers } = request;
    const empty = !headers.has("transfer-encoding") && !Number(headers.get("content-length"));
    const body = empty ? { json: {} } : await bodies.read(request, person.name);
    if ("refusal" in body) return failure(...body.refusal);
    const reason = isTable(body.json) ? body.json.reason ?? "" : undefined;
    if (typeof reason !== "string" || reason.length > MOST_REASON) {
      return failure(400, `send no body, or {"reason": TEXT} of up to ${MOST_REASON} characters`);
    }
    const outcome = verb === "grant" ? "granted" : "denied";
    const result = await desk.answer(id, person, { outcome, reason: reason.trim() || undefined });
    if (!result) return unknown(id);
    if (!("status" in result)) return json(approvalView(result, person, config()));
    log.warn("approval_refused", { id, by: person.name, message: result.message });
    return failure(result.status, result.message);
  }

  return [
    ["GET", /^approvals$/, async ({ person }) => {
      const all = await desk.list();
      return json({
        approvals: all.filter(({ state }) => state === "pending")
          .map((request) => approvalView(request, person, config())),
        answered: all.filter(({ state }) => state !== "pending").reverse().map(summaryOf),
      });
    }],
    ["GET", /^approvals\/([^/]+)$/, async ({ person, words: [id = ""] }) => {
      const request = await desk.find(id);
      return request ? json(approvalView(request, person, config())) : unknown(id);
    }],
    ["POST", /^approvals\/([^/]+)\/(grant|deny)$/, answer],
    ["GET", /^calls$/, async () => json(await running.list(true))],
    ["POST", /^calls\/(\w+)\/cancel$/, async ({ person, words: [id = ""] }) => {
      const found = await running.cancel({ id, by: person.name });
      return found ? json({ id }) : failure(404, "that call has ended");
    }],
    [
      "GET",
      /^ledger$/,
      async ({ request }) => json(await ledger.list(new URL(request.url).searchParams)),
    ],
    ["GET", /^ledger\/verify$/, async () => json(await ledger.verify())],
    ["GET", /^ledger\/([\w.-]+)$/, async ({ words: [id = ""] }) => json(await ledger.show(id))],
  ];
}

export function apiRoute(site: Site): Route {
  const { toolbox, service, log } = site;
  const handlers = handlersOf(site);
  const sessions = sessionsOf(service.state);
  const cookieToken = (request: Request, { base }: Visit): Promise<string | undefined> =>
    sessions.token(request, base, (token) => renewed(toolbox.project().config, base, token));

  /** A bearer token, or else the page's cookie. */
  async function identify(request: Request, visit: Visit): Promise<Person | Response> {
    const byCookie = !request.headers.has("authorization") && isFromPage(request);
    const caller = await visit.signIn(
      byCookie ? await cookieToken(request, visit) : undefined,
    );
    if (caller instanceof Response) {
      if (byCookie && caller.status === 401) await sessions.close(request, visit.base);
      return restated(caller);
    }
    if (roleOf(caller, toolbox.project().config)) return caller;
    return failure(403, `${quoted(caller.name)} is not one of [approvals] approvers or readers`);
  }

  /** GET says who is signed in, POST trades a bearer token for a cookie, and DELETE signs out. */
  async function signInOrOut(request: Request, visit: Visit): Promise<Response> {
    const { method, headers } = request;
    if (!isFromPage(request)) return failure(403, "this is for the console's own page");
    if (method === "DELETE") return json({}, await sessions.close(request, visit.base));
    const { config } = toolbox.project();
    const facts = { provider: config.approvals?.client_id !== undefined, now: Date.now() };
    if (method !== "POST" && await cookieToken(request, visit) === undefined) {
      return json(facts);
    }
    const person = await identify(request, visit);
    if (person instanceof Response) {
      return method !== "POST" && [401, 403].includes(person.status) ? json(facts) : person;
    }
    const token = method === "POST" && headers.get("authorization")?.split(" ").at(-1);
    if (token) log.info("console_login", { principal: person.name, peer: visit.peer });
    const { calls } = await service.running.list(false);
    return json({
      ...facts,
      name: visible(person.name),
      role: roleOf(person, config),
      waiting: (await service.desk.list()).filter(({ state }) => state === "pending").length,
      running: calls.filter(({ status }) => status === "running").length,
    }, token ? await sessions.open(person.name, { token }, visit.base) : {});
  }

  async function route(request: Request, visit: Visit): Promise<Response> {
    const path = visit.path.slice("/api/".length);
    if (!toolbox.project().config.approvals?.approvers || !service.desk.knowsPeople) {
      const needs = "[approvals] approvers in toolclad.toml, and a server without --no-auth";
      return failure(404, `the console and its API need ${needs}`);
    }
    if (path === "me") return signInOrOut(request, visit);
    const person = await identify(request, visit);
    if (person instanceof Response) return person;
    const [method, pattern, handle] = handlers.find(([, pattern]) => pattern.test(path)) ?? [];
    if (!method || !pattern || !handle) return failure(404, "not found: try /api/approvals");
    if (request.method !== method) return failure(405, `use ${method}`, { allow: method });
    if (method === "POST" && roleOf(person, toolbox.project().config) !== "approver") {
      return failure(
        403,
        `${quoted(person.name)} may only read: it is not one of [approvals] approvers`,
      );
    }
    return handle({ request, person, words: pattern.exec(path)!.slice(1) });
  }

  return (request, visit) =>
    route(request, visit).catch((thrown) => {
      if (!(thrown instanceof ToolCladError)) throw thrown;
      const status = thrown.code === "not_found" ? 404 : thrown.code === "usage" ? 400 : 503;
      return failure(status, thrown.message);
    });
}

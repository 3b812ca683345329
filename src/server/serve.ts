/** A server's life, from the first load to the last child. */
import { deferred, untilAborted } from "../core/async.ts";
import { messageOf } from "../core/errors.ts";
import { waitAtMost } from "../core/waiting.ts";
import { platform } from "../platform/mod.ts";
import { stampOf, watch } from "../project/watch.ts";
import type { OpenToolbox } from "../toolbox/toolbox.ts";
import { VERSION } from "../version.ts";
import { drain } from "./drain.ts";
import { type Log, openLog } from "./log.ts";
import { openServerState } from "./open_state.ts";
import type { Endpoint } from "./transport/protocol.ts";
import { reportLoad } from "./report.ts";
import { Service } from "./service.ts";
import type { Settings } from "./settings.ts";
import { startUpkeep } from "./upkeep.ts";

/** How long a client that is not reading may delay the exit. */
const LAST_WORDS_MS = 2000;

interface Life {
  readonly toolbox: OpenToolbox;
  readonly settings: Settings;
  readonly log: Log;
  readonly signal: AbortSignal;
  onHangUp(reload: () => void): void;
}

async function reload(
  toolbox: OpenToolbox,
  service: Service,
  endpoint: Endpoint,
  log: Log,
): Promise<void> {
  try {
    const changed = await service.reload();
    if (changed) endpoint.announce();
    reportLoad(toolbox, service.listing.catalog, log);
    log.info("reloaded", { tools: service.listing.catalog.tools.size, changed });
  } catch (thrown) {
    log.error("load_failed", { message: messageOf(thrown) });
  }
}

/**
 * Serves the toolbox until the signal fires or a client on stdio leaves, then closes it. Rejects,
 * once all is closed, if the server could no longer listen. Over HTTP, `onHangUp` is given
 * what SIGHUP should do.
 */
export async function serve(
  toolbox: OpenToolbox,
  settings: Settings,
  signal: AbortSignal,
  onHangUp: (reload: () => void) => void,
): Promise<void> {
  const log = openLog();
  const state = await openServerState(() => toolbox.project(), log);
  const service = new Service(toolbox, { ...settings, onStdio: !settings.http }, log, state);
  try {
    await run(service, { toolbox, settings, log, signal, onHangUp });
  } finally {
    await state.close();
    await waitAtMost(LAST_WORDS_MS, log.flushed());
  }
}

async function run(service: Service, life: Life): Promise<void> {
  const { toolbox, settings, log, signal, onHangUp } = life;
  await service.reports.startTraces();
  const ended = deferred<Error | void>();
  const { http, maxRequestBytes } = settings;
  const endpoint = http
    ? await (await import("./transport/http.ts")).openHttp(
      { service, toolbox, log },
      http,
      maxRequestBytes,
      ended.resolve,
    )
    : (await import("./transport/stdio.ts")).openStdio(
      service,
      settings,
      log,
      () => ended.resolve(),
    );
  service.desk.open(endpoint.url);
  if (http) onHangUp(endpoint.reloadTokens!);
  const watcher = settings.watch
    ? watch(() => stampOf(toolbox.watchPaths()), () => reload(toolbox, service, endpoint, log))
    : undefined;
  // The watcher would never see a change between the first load and its own first look.
  if (watcher && await service.reload()) endpoint.announce();
  reportLoad(toolbox, service.listing.catalog, log);
  const upkeep = await startUpkeep(() => toolbox.project().config, log);
  const { runtime, pid } = platform;
  const tools = service.listing.catalog.tools.size;
  log.info("ready", { version: VERSION, runtime, pid, dir: toolbox.dir, tools, url: endpoint.url });

  const failure = await untilAborted(ended.promise, signal).catch(() => {});
  if (failure) log.error("listener_lost", { message: failure.message });
  if (signal.aborted && settings.drainSeconds > 0) {
    log.info("draining", { calls: service.jobs.list().length });
    await drain(service, settings.drainSeconds);
  }
  log.info("stopping");
  await Promise.all([service.stop(), watcher?.stop(), upkeep.stop()]);
  await toolbox.close();
  // The replies of the calls that have just ended are still on their way to the transport.
  await new Promise((resolve) => setTimeout(resolve));
  const lastWords = [endpoint.close(), service.reports.flush(), service.desk.close()];
  await waitAtMost(LAST_WORDS_MS, Promise.allSettled(lastWords));
  if (failure) throw failure;
}

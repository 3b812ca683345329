/** One job on a thread of its own. The thread ends with the job, so it keeps no process alive. */

/** The part of the web's `Worker`, and of a worker's global scope, that is used here. */
interface WebPort {
  postMessage(message: unknown): void;
  onmessage: ((event: { data: unknown }) => void) | null;
}

interface WebWorker extends WebPort {
  onerror: ((event: { message: string; preventDefault(): void }) => void) | null;
  terminate(): void;
}

interface Thread {
  postMessage(message: unknown): void;
  terminate(): unknown;
}

interface Listener {
  message(message: unknown): void;
  failure(reason: string): void;
}

/** How a job ended. `unavailable`: the worker's code never ran, so the job was not begun. */
export type JobOutcome<Answer> =
  | { readonly ended: "answered"; readonly answer: Answer }
  | { readonly ended: "crashed" | "unavailable"; readonly reason: string };

type Reply = "ready" | { answer: unknown } | { thrown: string };

const scope = globalThis as unknown as WebPort & {
  Deno?: unknown;
  Worker: new (url: URL, options: { type: "module" }) => WebWorker;
};

async function startThread(url: URL, listener: Listener): Promise<Thread> {
  if (scope.Deno) {
    const worker = new scope.Worker(url, { type: "module" });
    worker.onmessage = (event) => listener.message(event.data);
    worker.onerror = (event) => {
      event.preventDefault(); // Otherwise the error ends the whole process.
      listener.failure(event.message);
    };
    return worker;
  }
  const { Worker } = await import("node:worker_threads");
  // The host's own flags, such as `--input-type` or `--import`, are not meant for this thread.
  return new Worker(url, { execArgv: [] })
    .on("message", listener.message)
    .on("error", (error) => listener.failure(String(error)))
    .on("exit", (code) => listener.failure(`it exited with code ${code}`));
}

/** Runs `job` in a new worker, whose module at `url` calls {@link serveJob}. Never rejects. */
export function runJob<Answer>(url: URL, job: unknown): Promise<JobOutcome<Answer>> {
  return new Promise((resolve) => {
    let begun = false;
    const finish = (outcome: JobOutcome<Answer>): void => {
      thread.then((started) => started.terminate()).catch(() => {});
      resolve(outcome);
    };
    const failure = (reason: unknown): void =>
      finish({ ended: begun ? "crashed" : "unavailable", reason: String(reason) });
    const message = (reply: unknown): void => {
      const typed = reply as Reply;
      if (typed === "ready") {
        begun = true;
        thread.then((started) => started.postMessage(job)).catch(failure);
      } else if ("thrown" in typed) failure(typed.thrown);
      else finish({ ended: "answered", answer: typed.answer as Answer });
    };
    const thread = startThread(url, { message, failure });
    thread.catch(failure);
  });
}

/** In a worker: answers the job that {@link runJob} sends. */
export async function serveJob<Job>(work: (job: Job) => Promise<unknown>): Promise<void> {
  const nodePort = scope.Deno ? undefined : (await import("node:worker_threads")).parentPort!;
  const reply = (message: Reply): void => (nodePort ?? scope).postMessage(message);
  const answer = (job: unknown): void => {
    work(job as Job).then((answer) => reply({ answer }))
      .catch((error) => reply({ thrown: String(error) }));
  };
  if (nodePort) nodePort.on("message", answer);
  else scope.onmessage = (event) => answer(event.data);
  reply("ready");
}

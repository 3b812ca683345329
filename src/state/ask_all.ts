import type { Fleet, Topic } from "./state.ts";

/** Asks every other replica. `silent` counts those that are alive, yet gave no answer in time. */
export async function askAll<Question, Answer>(
  fleet: Fleet,
  topic: Topic<Question, Answer>,
  question: Question,
  ms: number,
): Promise<{ answers: Answer[]; silent: number }> {
  const heard = await Promise.all(
    (await fleet.others()).map((replica) =>
      topic.ask(replica, question, ms).catch(() => ({ silent: "late" }))
    ),
  );
  return {
    answers: heard.flatMap((one) => "answer" in one ? [one.answer] : []),
    silent: heard.filter((one) => "silent" in one && one.silent === "late").length,
  };
}

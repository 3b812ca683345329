import { type OwnTool, READS_ONLY, text, whole } from "./parameters.ts";

/** `toolclad_read_result`, as a model sees it. */
export const READ_TOOL: OwnTool = {
  description: "Read or narrow a result that was too large to send. query, match, count_by, " +
    "first, last and count apply in that order, as in a pipe. While the reply has next_offset, " +
    "there is more: pass it as offset.",
  annotations: READS_ONLY,
  parameters: {
    result_handle: text("The result_handle or stderr_handle of a reply.", 64),
    query: text("JMESPath over `results`.", 1000),
    match: text("Keep the lines or records in which this RE2 pattern is found.", 1000),
    count_by: text("Count by a record's field, or a named group of match; most first.", 1000),
    first: whole("Keep only the first few.", 1),
    last: whole("Keep only the last few.", 1),
    count: { type: "boolean", description: "Give only how many there are." },
    search: text("Plain text to find, ignoring ASCII case. Gives offsets.", 100),
    offset: whole("The byte to start at.", 0),
    length: whole("The most bytes to give.", 1),
  },
};

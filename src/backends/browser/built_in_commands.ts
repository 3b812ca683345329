/** The commands that a `[browser]` manifest may declare. */
import type { ArgDefinition } from "../../core/args/keys.ts";
import type { Table } from "../../core/data.ts";

function selector(what: string, required: boolean): ArgDefinition {
  const how = "an address from the latest snapshot, such as ref=12, or a CSS selector";
  return { type: "literal_text", required, max_length: 2048, description: `${what}: ${how}` };
}

/** Each command's built-in arguments. A manifest may narrow them, but cannot add any. */
export const BROWSER_COMMANDS: Table<Table<ArgDefinition>> = {
  navigate: {
    url: {
      type: "url",
      required: true,
      allow_query: true,
      schemes: ["http", "https"],
      description: "The full http or https address to open",
    },
  },
  snapshot: { selector: selector("The part to describe, if not the whole page", false) },
  click: {
    selector: selector("The element to click, or the option to choose in a list", true),
    confirm: {
      type: "boolean",
      default: false,
      description: "Answer OK, not Cancel, if the click opens a confirmation dialog",
    },
  },
  type_text: {
    selector: selector("The field to fill", true),
    text: {
      type: "literal_text",
      required: true,
      multiline: true,
      description: "The text that replaces the field's content. Typing never submits a form",
    },
  },
  submit_form: { selector: selector("The form, or a field or submit button in it", true) },
  scroll: {
    selector: selector(
      "An element to bring into view, or a box with its own scroll bar to scroll",
      false,
    ),
    direction: {
      type: "enum",
      allowed: ["down", "up", "top", "bottom"],
      default: "down",
      description: "Where to scroll; down and up move by one screen",
    },
  },
  wait_for: {
    selector: {
      type: "literal_text",
      required: true,
      max_length: 2048,
      description: "A CSS selector for the element to wait for",
    },
    state: {
      type: "enum",
      allowed: ["visible", "hidden"],
      default: "visible",
      description: "Wait until the element is visible, or until it is hidden or gone",
    },
  },
  extract: { selector: selector("The elements to read, if not the whole page", false) },
  extract_html: { selector: selector("The elements to read, if not the whole page", false) },
  screenshot: {
    selector: selector("The element to capture, if not the screen", false),
    full_page: {
      type: "boolean",
      default: false,
      description: "Capture the page's whole length, not only what is on the screen",
    },
  },
  go_back: {},
  list_tabs: {},
  network_timing: {},
  execute_js: {
    expression: {
      type: "literal_text",
      required: true,
      multiline: true,
      description: "JavaScript to evaluate in the page. A promise is awaited; the value is JSON",
    },
  },
};

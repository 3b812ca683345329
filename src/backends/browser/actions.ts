/** The commands that change the page. */
import type { Table } from "../../core/data.ts";
import { click } from "./click.ts";
import { type Call, type Command, fail, target, text } from "./command.ts";
import { explainSelector } from "./elements.ts";
import { executeJs } from "./evaluate.ts";
import { scroll } from "./scroll.ts";

async function navigate(call: Call): Promise<void> {
  await call.page.goto(text(call, "url"), { waitUntil: "domcontentloaded" }).catch((thrown) => {
    if (!/ERR_ABORTED/.test(String(thrown))) throw thrown;
    throw new Error("the address gave no page: it is a download, or has no content");
  });
}

async function goBack({ page, tabs }: Call): Promise<void> {
  try {
    await page.goBack({ waitUntil: "domcontentloaded" });
  } catch (thrown) {
    if (!/History entry/.test(String(thrown))) throw thrown;
    if (tabs.all.length === 1) throw new Error("there is no earlier page to go back to");
    await tabs.close(page);
  }
}

async function typeText(call: Call): Promise<void> {
  const value = text(call, "text");
  const element = await target(call);
  const state = await element.evaluate((field, value) => {
    if (!field.matches(":read-write")) return "unwritable";
    if (field.maxLength >= 0 && value.length > field.maxLength) return "too long";
    if (field.type === "number" && !Number.isFinite(Number(value))) return "not a number";
    field.focus();
    if (field.getRootNode().activeElement !== field) return "unfocused";
    if (/^(date|datetime-local|month|time|week)$/.test(field.type)) {
      // Their keys depend on the locale, and their value does not.
      field.value = value;
      for (const type of ["input", "change"]) {
        field.dispatchEvent(new Event(type, { bubbles: true }));
      }
      return field.value === value ? "filled" : "malformed";
    }
    if (field.select) field.select();
    else field.ownerDocument.getSelection().selectAllChildren(field);
    return "selected";
  }, value);
  if (state === "unwritable") fail(call, "is not a field that takes text");
  if (state === "too long") fail(call, "has a maxlength that the text is over");
  if (state === "not a number") fail(call, "takes only a number");
  if (state === "unfocused") fail(call, "cannot take the focus; it may be hidden");
  if (state === "malformed") fail(call, "needs a date or time such as 2030-01-31 or 23:59");
  if (state === "filled") return;
  call.signal.throwIfAborted();
  // Inserted, not keyed in: a line feed or a tab must not submit the form or move the focus.
  await (value ? call.page.keyboard.sendCharacter(value) : call.page.keyboard.press("Delete"));
}

async function submitForm(call: Call): Promise<void> {
  const why = await (await target(call)).evaluate((element) => {
    const form = element.matches("form") ? element : element.form ?? element.closest("form");
    if (!form) return "is not in a form";
    // As with the Enter key, the form's first submit button is the one that is sent.
    const button = [element, ...form.getRootNode().querySelectorAll("button, input")]
      .find((each) => each.form === form && /^(submit|image)$/.test(each.type));
    const invalid = !form.noValidate && !button?.formNoValidate &&
      form.querySelector(":invalid:not(fieldset)");
    if (invalid) {
      return `was not submitted: ${invalid.name || invalid.id}: ${invalid.validationMessage}`;
    }
    // A field's name can hide the form's own method.
    Object.getPrototypeOf(form).requestSubmit.call(form, button);
  });
  if (why) fail(call, String(why).slice(0, 300));
}

async function waitFor(call: Call): Promise<void> {
  const [selector, hidden] = [text(call, "selector"), text(call, "state") === "hidden"];
  // Waiting would take a malformed selector for one that does not match yet.
  await call.page.$(selector).catch(explainSelector(selector));
  await call.page.waitForSelector(selector, { visible: !hidden, hidden, signal: call.signal });
}

export const ACTIONS: Table<Command> = {
  navigate,
  go_back: goBack,
  click,
  type_text: typeText,
  submit_form: submitForm,
  scroll,
  wait_for: waitFor,
  execute_js: executeJs,
};

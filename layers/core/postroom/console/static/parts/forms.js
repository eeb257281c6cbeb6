// Labelled controls, forms and dialogs.

import { fill, h, newId } from "../lib/dom.js";
import { guarded, say } from "../lib/feedback.js";
import { forPeople } from "../lib/messages.js";
import { changed } from "../lib/watch.js";
import { button, iconButton } from "./basics.js";

export const input = (attributes) => h("input", { type: "text", autocomplete: "off", ...attributes });

export const select = (choices, value, attributes) =>
  h(
    "select",
    { ...attributes, value },
    choices.map(([each, text]) => h("option", { value: each }, text)),
  );

export function field(label, control, hint) {
  const [id, notes] = [newId(), newId()];
  control.id = id;
  control.setAttribute("aria-describedby", notes);
  const parts = [h("label", { for: id }, label), control];
  if (control.type === "checkbox") parts.reverse();
  const below = h("div.notes", { id: notes }, h("p.fault"), hint && h("div.hint", hint));
  return h(control.type === "checkbox" ? "div.field.tick" : "div.field", parts, below);
}

/** Says under a control what is wrong with it; with no text, that nothing is. */
export function markFault(control, text) {
  control.ariaInvalid = text ? "true" : null;
  fill(control.closest(".field").querySelector(".fault"), text);
}

/** Offers `values` as the person types. Put the result anywhere on the page. */
export function suggestions(control, values) {
  const list = h(
    "datalist",
    { id: newId() },
    values.map((value) => h("option", { value })),
  );
  control.setAttribute("list", list.id);
  return list;
}

/** What `submit` throws is shown above the buttons, and what was typed stays. */
export function form(content, submit, ...buttons) {
  const fault = h("p.form-fault", { role: "alert" });
  const report = (error) => {
    fill(fault, forPeople(error.message));
    error.control?.closest("details")?.setAttribute("open", "");
    (error.control ?? fault).scrollIntoView({ block: "center" });
    error.control?.focus();
  };
  const onsubmit = guarded(() => (fill(fault), submit()), report);
  return h("form", { onsubmit }, h("div.stack", content, fault), h("footer.row", buttons));
}

export const submitButton = (text, look = "primary") => h(`button.button.${look}`, { type: "submit" }, text);

/** Opens at once. `content` is given the function that closes it. */
export function dialog(title, content, { wide } = {}) {
  const [id, opener] = [newId(), document.activeElement];
  const node = h(wide ? "dialog.wide" : "dialog", { "aria-labelledby": id });
  const close = () => node.close();
  node.addEventListener("close", () => {
    node.remove();
    // What opened it may have been drawn again meanwhile.
    if (!opener.isConnected && document.activeElement === document.body)
      document.querySelector("main").focus();
  });
  fill(node, h("header", h("h2", { id }, title), iconButton("Close", "close", close)), content(close));
  document.body.append(node);
  node.showModal();
  (node.querySelector("[autofocus]") ?? node.querySelector("input, select, textarea, footer button")).focus();
  return node;
}

/** A dialog that closes once `submit` has succeeded, and says what that returns. */
export function formDialog(title, content, verb, submit, { look = "primary", wide = false, leave = "Cancel" } = {}) {
  const body = (close) => {
    const send = async () => {
      const outcome = await submit();
      close();
      changed();
      if (outcome) say(outcome);
    };
    return form(content, send, button(leave, close), submitButton(verb, look));
  };
  dialog(title, body, { wide });
}

/** Asks before something that cannot be undone. */
export const confirmDialog = (title, text, verb, work) =>
  formDialog(title, h("p", text), verb, work, { look: "danger" });

/** The end of a chosen day, where the person is. */
export const endOfDay = (control) =>
  control.value ? new Date(`${control.value}T23:59:59`).toISOString() : null;

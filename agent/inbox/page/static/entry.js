import { el } from "./dom.js";

// entry is a text field with its button. Enter sends, and Shift+Enter starts a new line. submit is given the field.
export function entry(name, hint, verb, submit) {
  const field = el("textarea", { name, rows: 1, required: true, placeholder: hint, ariaLabel: hint, enterKeyHint: "send" });
  const form = el("form", { className: "entry" }, field, el("button", {}, verb));
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(field);
  };
  return form;
}

// Sends an action, at once or from a form that asks first.

import { call } from "./api.js";
import { popFormEntry, pushFormEntry } from "./back.js";
import { el } from "./dom.js";

// How long new buttons take no tap, and a form stays after it is sent, so that a double tap lands on nothing else.
const steadyFor = 500;

export const steady = () => new Promise((resolve) => setTimeout(resolve, steadyFor));
// crypto.randomUUID is missing on a page without HTTPS.
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// sentence makes one of a Go error. A path or a key at its start keeps its case.
export const sentence = (words) => words.replace(/^[a-z](?=[a-z]*[ ,])/, (first) => first.toUpperCase()) + (/[.!?]$/.test(words) ? "" : ".");

// act never throws. It returns {said, card}, or {problem}. Requests with the same body and once are carried out only once.
export async function act(path, body, once) {
  const [reply] = await Promise.allSettled([call(once ? `${path}?once=${once}` : path, body), steady()]);
  document.dispatchEvent(new Event("changed")); // a failure may have changed something too
  if (reply.value) return reply.value;
  if (reply.reason.status) return { problem: sentence(reply.reason.message) };
  return { problem: "No reply came, so it is not known whether this was done. Send it again as it is to find out." };
}

// modal makes a dialog whose keys do not reach the asks behind it.
export function modal(properties, ...children) {
  const dialog = el("dialog", { ...properties, onkeydown: (event) => event.stopPropagation() }, ...children);
  document.body.append(dialog);
  return dialog;
}

// A draft outlasts its form and a reload, until it has been sent.
function draftAt(path) {
  const name = `slotkit-form ${path}`;
  const draft = JSON.parse(sessionStorage.getItem(name)) ?? { once: newId(), values: {} };
  return {
    ...draft,
    keep: (values) => sessionStorage.setItem(name, JSON.stringify({ once: draft.once, values })),
    drop: () => sessionStorage.removeItem(name),
  };
}

const valueProperty = (control) => (control.type === "checkbox" ? "checked" : "value");

// field is a control of a form, under its caption.
export const field = (caption, control) => el("label", { className: `field ${control.type}` }, el("span", {}, caption), control);

// askFirst opens a form. Once the action has succeeded it closes, and calls done with the outcome. bodyOf is given the
// fields' values by name. addsUp is for an action that would be done twice if it were sent twice. Any other is carried out
// each time, since an earlier outcome may no longer hold.
export function askFirst({ path, title, explain, fields = [], verb, destructive, addsUp, bodyOf, done }) {
  if (document.querySelector("dialog.action")) return;
  const draft = draftAt(path);
  const problem = el("p", { className: "error", role: "alert", hidden: true });
  const cancel = el("button", { type: "button", onclick: () => close(dialog) }, "Cancel");
  const submit = el("button", { className: destructive ? "destructive" : "primary", disabled: true }, verb);
  const form = el("form", {}, el("h3", { id: "action-title" }, title), explain && el("p", {}, explain), fields, problem,
    el("div", { className: "buttons" }, cancel, submit));
  const dialog = modal({ className: "action", onclose: () => discard(dialog) }, form);
  dialog.setAttribute("aria-labelledby", "action-title");

  const controls = [...form.querySelectorAll("[name]")];
  const values = () => Object.fromEntries(controls.map((control) => [control.name, control[valueProperty(control)]]));
  for (const control of controls.filter(({ name }) => name in draft.values)) control[valueProperty(control)] = draft.values[control.name];
  form.oninput = () => draft.keep(values());

  const setBusy = (busy) => {
    for (const control of [...controls, cancel, submit]) control.disabled = busy;
    submit.textContent = busy ? "Sending…" : verb;
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    if (controls.length > 0) draft.keep(values());
    problem.hidden = true;
    setBusy(true);
    const outcome = await act(path, bodyOf(values()), addsUp && draft.once);
    setBusy(false);
    if (outcome.problem) {
      problem.textContent = outcome.problem;
      problem.hidden = false;
      if (!dialog.open) show(dialog); // Esc or Back must not hide a failure
      return;
    }
    draft.drop();
    await close(dialog);
    done(outcome);
  };
  show(dialog);
  steady().then(() => (submit.disabled = false));
}

function show(dialog) {
  document.body.append(dialog);
  dialog.showModal();
  pushFormEntry();
}

async function close(dialog) {
  if (dialog.open) await popFormEntry();
  dialog.close();
}

// discard follows every close, also that by Esc.
function discard(dialog) {
  if (dialog.open) return; // a failure has opened it again
  dialog.remove();
  popFormEntry();
}

// closeForm leaves the open form, whose draft is kept.
export const closeForm = () => document.querySelector("dialog.action")?.close();

addEventListener("popstate", () => {
  closeForm();
  popFormEntry(); // Forward may lead to the entry of a form that has gone
});

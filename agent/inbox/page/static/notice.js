// Notices at the foot of the page. One replaces an earlier one with the same key or the same words.

import { el } from "./dom.js";

const shown = new Map(); // by key

// retract removes the notice with this key, if there is one.
export function retract(key) {
  shown.get(key)?.remove();
  shown.delete(key);
}

// A success notice is removed when a later notice appears, so that the two are not confused.
function notify(notice, key) {
  for (const [earlier, { classList, textContent }] of shown) {
    if (earlier === key || textContent === notice.textContent || classList.contains("passing")) retract(earlier);
  }
  shown.set(key, notice);
  const list = document.getElementById("notices");
  list.append(notice);
  list.scrollTop = list.scrollHeight;
}

// tell shows a notice for a moment.
export function tell(words, key = words) {
  notify(el("p", { className: "notice passing" }, words), key);
}

// lasting makes a notice that stays until it is dismissed or replaced.
function lasting(look, content, key, dismissed) {
  const onclick = () => {
    retract(key);
    dismissed?.();
  };
  const dismiss = el("button", { ariaLabel: "Dismiss", onclick }, "×");
  return el("div", { className: `notice lasting ${look}`, role: "alert" }, el("div", {}, content), dismiss);
}

// warn reports a failure.
export function warn(words, key = words) {
  notify(lasting("failed", words, key), key);
}

// keep shows what the person may want to read or copy. content may be elements.
export function keep(content, key, dismissed) {
  notify(lasting("kept", content, key, dismissed), key);
}

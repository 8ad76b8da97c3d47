// Notices at the foot of the page. One replaces the earlier one with the same key.

import { el } from "./dom.js";

const shown = new Map(); // by key

// retract removes the notice with this key, if there is one.
export function retract(key) {
  shown.get(key)?.remove();
  shown.delete(key);
}

// A success notice is removed when a later notice appears, so that the two are not confused.
function notify(notice, key) {
  for (const [earlier, { classList }] of shown) {
    if (earlier === key || classList.contains("passing")) retract(earlier);
  }
  shown.set(key, notice);
  document.getElementById("notices").append(notice);
}

// tell shows a notice for a moment.
export function tell(words, key = words) {
  notify(el("p", { className: "notice passing" }, words), key);
}

// warn shows a notice until it is dismissed or replaced.
export function warn(words, key = words) {
  const dismiss = el("button", { ariaLabel: "Dismiss", onclick: () => retract(key) }, "×");
  notify(el("p", { className: "notice failed", role: "alert" }, el("span", {}, words), dismiss), key);
}

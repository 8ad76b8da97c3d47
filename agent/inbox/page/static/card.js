// A card's own view: a dialog that is open while the address ends in #card-N.

import { closeForm, modal, sentence } from "./action.js";
import { call } from "./api.js";
import { cardActions } from "./card-actions.js";
import { cardSections, cardSummary } from "./card-view.js";
import { el, visible } from "./dom.js";
import { tell, warn } from "./notice.js";

const title = el("h3", { id: "card-title" });
const status = el("p", { id: "card-status", role: "status" });
const content = el("div", { className: "content" });
const scroller = el("div", { className: "scroller", tabIndex: -1, autofocus: true }, content);
const dialog = modal({ id: "card", onclose: leave, onclick: closeOnBackdrop },
  el("header", {}, title,
    el("button", { ariaLabel: "Reload", title: "Reload", onclick: reload }, "↻"),
    el("button", { ariaLabel: "Close", title: "Close", onclick: () => dialog.close() }, "✕")),
  status, scroller);
dialog.setAttribute("aria-labelledby", title.id);

let wanted = 0; // the card that the address names
let shown = 0;
let loads = 0; // only the latest one is drawn
let hasFollowed = false;

// followCardLink reports whether the fragment names a card. For any other it closes the view.
export function followCardLink(fragment) {
  wanted = Number(/^card-([1-9]\d{0,9})$/.exec(fragment)?.[1] ?? 0);
  // Back leads to the page itself only if the link was followed from there.
  if (wanted && hasFollowed && !shown) history.replaceState({ overPage: true }, "");
  hasFollowed = true;
  if (shown && wanted !== shown) closeForm();
  if (wanted) showWantedCard();
  else hide();
  return wanted > 0;
}

// showWantedCard waits until the browser is signed in.
export function showWantedCard() {
  if (!wanted || wanted === shown || document.querySelector("main").hidden) return;
  shown = wanted;
  title.textContent = `#${shown}`;
  content.replaceChildren(el("p", { className: "quiet" }, "Loading…"));
  if (!dialog.open) dialog.showModal();
  reload();
}

function hide() {
  shown = 0;
  loads++;
  dialog.close();
}

// leave takes the card out of the address, after Close or Esc.
function leave() {
  if (dialog.open || !wanted || wanted !== shown) return;
  wanted = 0;
  hide();
  if (history.state?.overPage) history.back();
  else history.replaceState(null, "", location.pathname);
}

function closeOnBackdrop({ target }) {
  if (target === dialog) dialog.close();
}

function say({ said, problem }) {
  status.textContent = problem ?? said ?? "";
  status.className = problem ? "error" : "";
}

function reload() {
  say({});
  load();
}

async function load() {
  const turn = ++loads;
  dialog.ariaBusy = "true";
  const [{ value: card, reason: error }] = await Promise.allSettled([call(`cards/${shown}`)]);
  if (turn !== loads) return;
  dialog.ariaBusy = "false";
  if (card) draw(card);
  else if (error.status === 401) hide(); // it opens again after the sign-in
  else showFailure(error);
}

function draw(card) {
  const done = (outcome) => {
    if (shown === card.card) say(outcome);
    else tellAfterLeaving(outcome);
  };
  title.textContent = `#${card.card} ${visible(card.title)}`;
  content.replaceChildren(cardSummary(card), cardActions(card, done), ...cardSections(card));
  const isTitleCut = title.scrollHeight > title.clientHeight + 1; // both are rounded
  if (isTitleCut) content.prepend(el("p", { className: "whole-title", ariaHidden: "true" }, visible(card.title)));
}

function tellAfterLeaving({ said, problem }) {
  if (problem) warn(problem);
  else tell(said);
}

function showFailure(error) {
  const why = error.status ? sentence(error.message) : "The page's server did not answer.";
  content.replaceChildren(el("p", { className: "error", role: "alert" }, `The card cannot be shown. ${why}`),
    el("div", { className: "buttons" }, el("button", { onclick: reload }, "Try again")));
}

document.addEventListener("changed", () => shown && load());

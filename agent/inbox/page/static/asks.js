// The list of asks, and moving between them.

import { call } from "./api.js";
import { askCard } from "./ask.js";
import { el, mark } from "./dom.js";
import { returnDrafts, typedIn } from "./drafts.js";
import { guard, hold, refuses } from "./guard.js";

const $ = (id) => document.getElementById(id);
const open = new Map(); // by id: {ask, card}
const leaving = new Set(); // the ids of asks that closed while their answer was under way
const answered = new Set(); // a poll that was already under way must not bring them back
const isDetached = (ask) => Boolean(ask.denied) || ask.slot === 0;
// A permission that was denied meanwhile is another ask under the same id.
const keyOf = (ask) => `${ask.id} ${Boolean(ask.denied)}`;
let name = "";
let listed = []; // the ids that the last board named
let current = null;

// syncAsks shows the asks that the board names.
export async function syncAsks(board) {
  // An ask shows only with all that it would approve. One that cannot be fetched is tried again by the next poll.
  const isCurrent = (id) => open.has(id) && isDetached(open.get(id).ask) === board.detached.includes(id);
  const fetched = await Promise.allSettled(board.asks.filter((id) => !isCurrent(id)).map((id) => call(`asks/${id}`)));
  for (const { value: ask } of fetched) {
    if (ask && !answered.has(keyOf(ask))) show(ask);
  }
  name = board.name;
  listed = board.asks;
  const isUnloaded = ({ status, reason }) => status === "rejected" && reason.status !== 410;
  const unknown = board.asks_unknown ?? (fetched.some(isUnloaded) && "an ask could not be loaded");
  $("calm").textContent = unknown ? `It is not known whether anything needs you: ${unknown}.` : "Nothing needs you.";
  arrange(listed.filter((id) => open.has(id)));
}

// hideAsks is for a browser that is signed out. Its asks may well be open, so they keep their place in the hidden page.
export function hideAsks() {
  name = "";
  count(0);
}

// openAsks returns the asks that are shown.
export const openAsks = () => [...open.values()].map(({ ask }) => ask);

const cards = () => [...$("asks").children];
const isShown = () => $("asks").getClientRects().length > 0;

function isOnScreen(card) {
  const { top, bottom } = card.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// show makes an ask's card. One that has timed out replaces its old card, unless that is being answered and still fits.
function show(ask) {
  const old = open.get(ask.id)?.card;
  if (old?.ariaBusy) return;
  if (old && !ask.denied && (old.contains(document.activeElement) || typedIn(old))) {
    open.set(ask.id, { ask, card: old });
    return;
  }
  const card = askCard(ask, (closed) => finish(ask, closed));
  guard(card);
  if (old) {
    old.replaceWith(card);
    hold();
  }
  open.set(ask.id, { ask, card });
}

// finish follows an answer, whatever became of it.
function finish(ask, closed) {
  leaving.delete(ask.id);
  if (closed) {
    answered.add(keyOf(ask));
    listed = listed.filter((id) => id !== ask.id);
  }
  arrange(listed.filter((id) => open.has(id)));
}

// arrange shows these asks in this order. A card that stays is left alone, with its focus and what was typed in it.
function arrange(ids) {
  const before = cards();
  const next = successor(ids);
  for (const [id, { card }] of open) {
    if (ids.includes(id)) continue;
    if (card.ariaBusy) leaving.add(id);
    card.remove();
    open.delete(id);
  }
  ids.forEach((id, i) => {
    const card = open.get(id).card;
    const there = $("asks").children[i] ?? null;
    if (card !== there) $("asks").insertBefore(card, there);
  });
  if (before.some((card, i) => card.id !== ids[i])) hold();
  returnDrafts([...listed, ...leaving]);
  count(ids.length);
  if (next) reach(next);
}

// successor returns the id of the ask to go on with, if the one in front of the person is leaving with their answer.
function successor(ids) {
  if (!current?.isConnected || ids.includes(current.id) || !isOnScreen(current)) return undefined;
  if (!current.ariaBusy && !answered.has(keyOf(open.get(current.id).ask))) return undefined;
  const below = cards().slice(cards().indexOf(current));
  return below.find((card) => ids.includes(card.id))?.id ?? ids[0];
}

function count(n) {
  const title = `${n ? `● (${n}) ` : ""}${name ? `${name} · ` : ""}slotkit`;
  $("calm").hidden = n > 0;
  if (title === document.title) return;
  document.title = title;
  document.querySelector("link[rel=icon]").href = n ? "needs-you.svg" : "calm.svg";
  $("badge").hidden = n === 0;
  $("bar").hidden = n === 0;
  $("badge").textContent = n;
  $("pill").replaceChildren(mark(), el("span", {}, `Needs your input · ${n}`));
}

// reach navigates to an open ask, and reports whether it could.
export function reach(id) {
  const card = open.get(id)?.card;
  if (!card || !isShown()) return false;
  card.focus({ preventScroll: true });
  card.scrollIntoView();
  hold();
  return true;
}

function step(by) {
  const all = cards();
  const at = all.indexOf(current);
  if (all.length > 0) reach(all.at(at < 0 ? Math.min(by, 0) : (at + by) % all.length).id);
}

// answerByKey gives no answer to an ask that the person may not have seen.
function answerByKey(card, digit) {
  if (!card || refuses(card)) return;
  if (isOnScreen(card)) card.querySelector(`[aria-keyshortcuts="${digit}"]`)?.click();
  else reach(card.id);
}

$("pill").onclick = () => step(1);
$("asks").addEventListener("focusin", ({ target }) => {
  current?.classList.remove("current");
  current = target.closest(".ask");
  current.classList.add("current");
});

addEventListener("keydown", (event) => {
  if (!isShown() || document.querySelector("dialog[open]")) return;
  const card = event.target.closest(".ask");
  if (event.key === "Escape") card?.focus();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input, textarea, select")) return;
  if (event.key === "j") step(1);
  else if (event.key === "k") step(-1);
  else if (event.key === "t") card?.querySelector(".answers textarea")?.focus();
  else if (/^[1-9]$/.test(event.key)) answerByKey(card, event.key);
  else return;
  event.preventDefault();
});

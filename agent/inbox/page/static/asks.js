// The list of asks, and moving between them.

import { call } from "./api.js";
import { askCard, draftOf } from "./ask.js";
import { el, mark } from "./dom.js";
import { warn } from "./notice.js";

// How long answers are disabled after asks have moved, so that a tap meant for one cannot land on another.
const steadyFor = 500;

const $ = (id) => document.getElementById(id);
const open = new Map(); // by id: {ask, card}
const answered = new Set(); // a poll that was already under way must not bring them back
const isDetached = (ask) => Boolean(ask.denied) || ask.slot === 0;
// A permission that was denied meanwhile is another ask under the same id.
const keyOf = (ask) => `${ask.id} ${Boolean(ask.denied)}`;
let name = "";
let current = null;
let steadying;

// syncAsks shows the asks that the board names.
export async function syncAsks(board) {
  // An ask shows only with all that it would approve. One that cannot be fetched is tried again by the next poll.
  const isCurrent = (id) => open.has(id) && isDetached(open.get(id).ask) === board.detached.includes(id);
  const fetched = await Promise.allSettled(board.asks.filter((id) => !isCurrent(id)).map((id) => call(`asks/${id}`)));
  for (const { value: ask } of fetched.filter(({ value }) => value && !answered.has(keyOf(value)))) {
    show(ask, board.slots.find((slot) => slot.card === ask.card)?.title);
  }
  name = board.name;
  arrange(board.asks.filter((id) => open.has(id)));
}

// hideAsks is for a browser that is signed out.
export const hideAsks = () => arrange([]);

// openAsks returns the asks that are shown.
export const openAsks = () => [...open.values()].map(({ ask }) => ask);

const cards = () => [...$("asks").children];

// show makes an ask's card. One that has timed out replaces its old card, unless that is being answered and still fits.
function show(ask, title) {
  const old = open.get(ask.id);
  const inUse = old && (old.card.ariaBusy || old.card.contains(document.activeElement) || draftOf(old.card));
  if (inUse && !ask.denied) return open.set(ask.id, { ask, card: old.card });
  const card = askCard(ask, title, () => close(ask));
  if (old) {
    old.card.replaceWith(card);
    steady();
  }
  open.set(ask.id, { ask, card });
}

function close(ask) {
  answered.add(keyOf(ask));
  arrange(cards().map((card) => card.id).filter((other) => other !== ask.id));
}

function steady() {
  $("asks").classList.add("moving");
  clearTimeout(steadying);
  steadying = setTimeout(() => $("asks").classList.remove("moving"), steadyFor);
}

// arrange shows these asks in this order. A card that stays is left alone, with its focus and what was typed in it.
function arrange(ids) {
  const before = cards();
  for (const [id, { ask, card }] of open) {
    if (ids.includes(id)) continue;
    const draft = draftOf(card);
    if (draft && !answered.has(keyOf(ask)) && !card.ariaBusy) warn(`The ask of ${ask.who} closed before you sent: ${draft}`);
    card.remove();
    open.delete(id);
  }
  ids.forEach((id, i) => {
    const [card, there] = [open.get(id).card, $("asks").children[i] ?? null];
    if (card !== there) $("asks").insertBefore(card, there);
  });
  if (before.some((card, i) => card.id !== ids[i])) steady();
  count(ids.length);
}

function count(n) {
  const title = `${n ? `● (${n}) ` : ""}${name ? `${name} · ` : ""}slotkit`;
  $("calm").hidden = n > 0;
  if (title === document.title) return;
  document.title = title;
  document.querySelector("link[rel=icon]").href = n ? "needs-you.svg" : "calm.svg";
  $("badge").hidden = $("bar").hidden = n === 0;
  $("badge").textContent = n;
  $("pill").replaceChildren(mark(), el("span", {}, `Needs your input · ${n}`));
}

// reach navigates to an open ask.
export function reach(id) {
  const card = open.get(id)?.card;
  if (!card) return false;
  card.focus({ preventScroll: true });
  card.scrollIntoView();
  return true;
}

function step(by) {
  const all = cards(), at = all.indexOf(current);
  if (all.length > 0) reach(all.at(at < 0 ? Math.min(by, 0) : (at + by) % all.length).id);
}

$("pill").onclick = () => step(1);
$("asks").addEventListener("focusin", ({ target }) => {
  current?.classList.remove("current");
  current = target.closest(".ask");
  current.classList.add("current");
});

addEventListener("keydown", (event) => {
  const card = event.target.closest(".ask");
  if (event.key === "Escape") card?.focus();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input, textarea")) return;
  if (event.key === "j") step(1);
  else if (event.key === "k") step(-1);
  else if (event.key === "t") card?.querySelector(".answers textarea")?.focus();
  else if (/^[1-9]$/.test(event.key)) card?.querySelector(`[aria-keyshortcuts="${event.key}"]`)?.click();
  else return;
  event.preventDefault();
});

// What the board, its columns and the report are built from.

import { el, link, mark } from "./dom.js";
import { cost, duration, stamp } from "./words.js";

// How many rows a list shows until it is unfolded.
const folded = 6;
const usualPriority = 2;

const unfolded = new Set(); // the names of lists, so that one stays open when it is drawn again
const drawn = new WeakMap(); // by element: the data that it shows

// redraw fills an element anew only if its data has changed, so that focus and a selection outlive a poll.
export function redraw(element, data, build) {
  const wanted = JSON.stringify(data);
  if (drawn.get(element) === wanted) return;
  drawn.set(element, wanted);
  element.replaceChildren(...build().flat().filter(Boolean));
}

export const quiet = (words) => words && el("span", { className: "quiet" }, words);

export const section = (title, ...rows) => el("section", {}, el("h2", {}, title), el("ul", { className: "panel rows" }, ...rows));

// list is a section that starts with its first few items. Its name is unique in the page.
export function list(name, title, items, rowOf) {
  if (unfolded.has(name) || items.length <= folded + 1) return section(title, items.map(rowOf));
  const more = el("li", { className: "more" }, el("button", { onclick: unfold }, `Show all ${items.length}`));
  function unfold() {
    unfolded.add(name);
    more.replaceWith(...items.slice(folded).map(rowOf));
  }
  return section(title, items.slice(0, folded).map(rowOf), more);
}

// cardLink opens a card's own view.
export const cardLink = (card, title, ...before) =>
  el("a", { className: "card-link", href: `#card-${card}` }, ...before, el("span", {}, el("strong", {}, `#${card}`), ` ${title ?? ""}`));

const awaited = {
  person: "waits for you", resume: "waits for the pause to end", base: "waits for a green base", landing: "waits to land",
  blocker: "waits for a blocker",
};

// cardRow shows a card of the report.
export function cardRow(card) {
  const isUnusual = card.priority !== undefined && card.priority !== usualPriority;
  const facts = [isUnusual && `P${card.priority}`, card.at && stamp(card.at), card.seconds > 0 && duration(card.seconds), cost(card)];
  const links = [
    card.ask && el("a", { href: `#${card.ask}` }, "Answer"),
    card.url && link(card.url, "Issue"),
    card.pr && (card.pr_url ? link(card.pr_url, `PR #${card.pr}`) : quiet(`PR #${card.pr}`)),
    card.check_url && link(card.check_url, "Failing check"),
  ];
  const why = card.why || card.note || awaited[card.for];
  return el("li", { className: "card-row" },
    cardLink(card.card, card.title, card.ask && mark()),
    why && el("p", { className: "why" }, why),
    el("div", { className: "facts" }, quiet(facts.filter(Boolean).join(" · ")), links));
}

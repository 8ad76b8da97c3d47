// The Board view: a column per state.

import { el } from "./dom.js";
import { cardRow, list } from "./rows.js";

// columnsOf sorts a report's cards by state, in the order in which a card goes through them.
export function columnsOf(report) {
  const open = [...report.failed, ...report.waiting, ...report.working];
  const inState = (state) => open.filter((card) => card.state === state);
  return [
    { name: "draft", title: "Draft", cards: report.drafts.toReversed(), count: report.draft_count },
    { name: "blocked", title: "Blocked", cards: inState("blocked") },
    { name: "ready", title: "Ready", cards: inState("ready") },
    { name: "working", title: "Working", cards: inState("working") },
    { name: "parked", title: "Parked", cards: inState("parked") },
    { name: "handed-off", title: "Landing", cards: inState("handed-off") },
    { name: "landed", title: "Landed", cards: report.landed },
    { name: "closed", title: "Closed", cards: report.closed },
  ];
}

export function column({ name, title, cards, count = cards.length }) {
  const element = list(`column ${name}`, `${title} · ${count}`, cards, cardRow);
  element.className = `column ${name}`;
  if (count > cards.length) {
    const { command } = document.documentElement.dataset;
    element.append(el("p", { className: "quiet aside" }, `The last ${cards.length}. \`${command} card list\` has all.`));
  }
  return element;
}

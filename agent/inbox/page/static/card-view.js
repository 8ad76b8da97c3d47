// Draws what is known of a card.

import { build, el, isWeb, link, visible } from "./dom.js";
import { cost, date, timeOfDay } from "./words.js";

const stateWord = ({ state, ending }) => ({ merged: "landed", closed: "closed" })[ending] ?? state.replace("-", " ");

// cardSummary is what stands above the actions.
export function cardSummary(card) {
  const hasOtherAgent = card.history.some(({ agent }) => agent);
  const facts = [
    cost(card) || (card.worked && !hasOtherAgent ? "$0.00" : "No cost yet"),
    card.worked && `${card.worked} of work`,
    card.attempts && card.state !== "done" && `attempt ${card.attempts}`,
    card.labels && visible(card.labels.join(", ")),
  ];
  const links = [
    card.ask && el("a", { href: `#${card.ask}` }, "Go to its ask"),
    isWeb(card.url) && link(card.url, "Issue"),
    isWeb(card.pr_url) ? link(card.pr_url, `Pull request #${card.pr}`) : card.pr && el("span", { className: "quiet" }, `Pull request #${card.pr}`),
    isWeb(card.check_url) && link(card.check_url, "Failing check"),
    ...(card.blockers ?? []).map((blocker) => el("a", { href: `#card-${blocker}` }, `Blocker #${blocker}`)),
  ];
  const word = stateWord(card);
  return el("div", { className: "standing" },
    el("p", {}, el("strong", { className: `card-state is-${word.replace(" ", "-")}` }, word), card.why !== word && card.why && ` ${visible(card.why)}`),
    el("p", { className: "quiet" }, facts.filter(Boolean).join(" · ")),
    links.some(Boolean) && el("nav", { ariaLabel: "Links" }, links));
}

// cardSections puts a failure first, since it is what a person came for.
export function cardSections(card) {
  const failure = section("Failing log", card.failures.flatMap(part));
  const hasFailure = card.failures.some(({ content }) => content);
  return [
    hasFailure && failure,
    section("Text", part(card.text)),
    section("Spec", part(card.spec)),
    section("Diff", part(card.diff)),
    !hasFailure && failure,
    section("History", [note(card.history_note), card.history.length > 0 && el("ol", { className: "events" }, card.history.map(eventRow))]),
  ].filter(Boolean);
}

const section = (title, children) => el("details", { open: true }, el("summary", {}, title), el("div", {}, children));
const note = (words) => words && el("p", { className: "quiet" }, visible(words));
const part = ({ note: words, content }) => [note(words), content && build(content)];

function eventRow({ at, slot, agent, kind, text }) {
  const when = `${date(at)}, ${timeOfDay(at)}`;
  return el("li", {}, el("small", {}, [when, slot && `slot ${slot}`, agent && visible(agent), kind].filter(Boolean).join(" · ")), el("span", {}, visible(text)));
}

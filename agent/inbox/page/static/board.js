// The board beside the asks: what `mage status` prints.

import { age, el, mark } from "./dom.js";
import { cardLink, list, quiet, section } from "./rows.js";
import { tellButton } from "./steer.js";
import { cost, slotName, timeOfDay, weekday } from "./words.js";

const defaultAgent = "claude";

const row = (head, ...lines) => el("li", {}, el("div", { className: "meta" }, head), lines.map((line) => line && el("p", {}, line)));

// boardSections is given askOf, which returns the id of a slot's first open ask.
export function boardSections(board, askOf) {
  const slots = board.slots.filter((slot) => slot.state !== "stopped" || slot.card || slot.dead);
  const namesAgents = slots.some(({ agent }) => agent && agent !== defaultAgent);
  const limits = [board.usage_limit, ...(board.other_usage_limits ?? [])].filter(Boolean);
  const counts = board.queue?.map(({ state, cards }) => el("span", {}, el("strong", {}, `${cards}`), ` ${state}`));
  return [
    board.warnings && section("Warnings", board.warnings.map((warning) => el("li", { className: "warning" }, warning))),
    ...limits.map((limit) => section(limit.agent ? `Usage limit of ${limit.agent}` : "Usage limit", limitRow(limit))),
    section("Slots", slots.length > 0 ? slots.map((slot) => slotRow(slot, askOf(slot), namesAgents)) : el("li", { className: "quiet" }, "None is running.")),
    section("Queue", el("li", { className: "counts" }, counts ?? quiet("Not known yet.")),
      board.landing.map((landing) => waitingRow(landing, `PR #${landing.pr} · ${landing.why}`))),
    board.came_back && list("came back", "Came back", board.came_back, (card) => waitingRow(card, card.why)),
    ...board.pools.map((pool) => section(`Pool ${pool.name} · ${pool.holders?.length ?? 0} of ${pool.size}`,
      (pool.holders ?? []).map((t) => ticketRow(t, "runs")), (pool.waiters ?? []).map((t) => ticketRow(t, "waits")))),
  ];
}

function limitRow({ until, why, guessed }) {
  const end = `${weekday(until)} ${timeOfDay(until)}`;
  return row([el("strong", {}, `${guessed ? "Next try" : "Until"} ${end}`)], quiet(why));
}

const waitingRow = ({ card, title, since }, why) => el("li", { className: "card-row" },
  el("div", { className: "meta" }, cardLink(card, title), age(since)), el("p", { className: "why" }, why));

const ticketRow = (ticket, does) => row([el("strong", {}, ticket.step), quiet(`${does} · ${ticket.who}`), age(ticket.since)]);

function slotRow(slot, ask, namesAgent) {
  const needsYou = slot.attention === "needs-you";
  const state = el(ask ? "a" : "span", { className: `state ${slot.dead ? "dead" : slot.attention}`, ...(ask && { href: `#${ask}` }) },
    slot.dead ? "dead" : slot.state.replace("-", " "));
  const facts = [namesAgent && slot.agent, slot.stage, slot.pr && `PR #${slot.pr}`, cost(slot), !ask && slot.why];
  return row(
    [needsYou ? mark() : el("span", { className: "mark none" }), el("strong", {}, slotName(slot)), state, age(slot.since)],
    slot.card && cardLink(slot.card, slot.title),
    el("span", { className: "slot-facts" }, quiet(facts.filter(Boolean).join(" · ")), slot.card && tellButton(slot)));
}

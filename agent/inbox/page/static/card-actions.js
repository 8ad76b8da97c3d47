// What a person can do to a card from its own view.

import { act, askFirst, field, steady } from "./action.js";
import { el, visible } from "./dom.js";
import { priorities, tellButton } from "./steer.js";

// cardActions calls done with the outcome of each, which may be {problem}.
export function cardActions(card, done) {
  const actions = el("fieldset", { className: "actions", inert: true });
  steady().then(() => (actions.inert = false));
  const send = async (action, body) => {
    actions.disabled = true; // until the card is drawn again
    done(await act(`cards/${card.card}/${action}`, body));
  };
  const isOpen = card.state !== "done";
  const canBeReady = ["draft", "parked"].includes(card.state) || card.ending === "closed";
  const buttons = [
    canBeReady && el("button", { className: "primary", onclick: () => makeReady(card, send, done) }, readyVerb(card)),
    card.slot && tellButton({ slot: card.slot, card: card.card }, done),
    isOpen && card.state !== "parked" && el("button", { onclick: () => park(card, done) }, "Park"),
    isOpen && el("button", { onclick: () => close(card, done) }, "Close card"),
  ];
  actions.append(el("div", { className: "buttons" }, buttons));
  if (isOpen) actions.append(priorityPicker(card, send));
  actions.hidden = !buttons.some(Boolean);
  return actions;
}

function priorityPicker(card, send) {
  const choice = (word, priority) => el("button",
    { ariaPressed: String(priority === card.priority), onclick: () => priority !== card.priority && send("priority", { priority, state: card.state }) },
    `P${priority} `, el("small", {}, word));
  return el("div", { className: "priorities", role: "group", ariaLabel: "Priority" }, priorities.map(choice));
}

const readyVerb = ({ state }) => (state === "done" ? "Reopen" : "Make ready");

// makeReady asks first only where it does more than queue the card.
function makeReady(card, send, done) {
  const body = { state: card.state, ending: card.ending, digest: card.digest };
  const warnings = [
    card.outsider && `${visible(card.outsider)} is not known to have write access. This gives the text that you see to an agent with a shell, `
      + "and a later edit withdraws the card.",
    card.unanswered && "Its ask is dropped without an answer.",
  ].filter(Boolean);
  if (warnings.length === 0) return send("ready", body);
  askFirst({
    path: `cards/${card.card}/ready`,
    title: `Put #${card.card} in the queue?`,
    explain: warnings.join(" "),
    verb: "Put it in the queue",
    bodyOf: () => body,
    done,
  });
}

const consequences = {
  working: "Its session is stopped.",
  "handed-off": "Its pull request does not land.",
};

function park(card, done) {
  askFirst({
    path: `cards/${card.card}/park`,
    title: `Park #${card.card}?`,
    explain: `${consequences[card.state] ?? "No slot takes it."} It waits, with its work kept, until a person makes it ready.`,
    fields: [field("Reason", el("textarea", { name: "reason", placeholder: "Why it should wait" }))],
    verb: "Park this card",
    bodyOf: ({ reason }) => ({ state: card.state, reason }),
    done,
  });
}

function close(card, done) {
  askFirst({
    path: `cards/${card.card}/close`,
    title: `Close #${card.card} without landing it?`,
    explain: `${consequences[card.state] ?? ""} Cards that it blocks no longer wait for it. Its branch stays, and it can be reopened.`.trim(),
    verb: "Close this card",
    destructive: true,
    bodyOf: () => ({ state: card.state }),
    done,
  });
}

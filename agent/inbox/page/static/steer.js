// The actions that belong to no card: add one, pause and resume, and tell a session.

import { askFirst, field } from "./action.js";
import { age, el, visible } from "./dom.js";
import { tell } from "./notice.js";
import { redraw } from "./rows.js";

// priorities has the words for 0 to 3.
export const priorities = ["urgent", "high", "normal", "low"];

const announce = ({ said }) => tell(said);

// showSteering draws the buttons above the asks, and the pause if one stands.
export function showSteering({ paused }) {
  const steering = document.getElementById("steering");
  redraw(steering, paused ?? null, () => [
    el("button", { onclick: addCard }, "Add card"),
    paused ? el("button", { onclick: () => resume(paused) }, "Resume") : el("button", { onclick: pause }, "Pause"),
    paused && el("p", { role: "status" }, el("strong", {}, "Paused"), " for ", age(paused.since), ` by ${whoAndWhy(paused)}`),
  ]);
}

const whoAndWhy = ({ by, reason }) => visible(reason ? `${by}: ${reason}` : by);

function addCard() {
  const options = priorities.map((word, priority) => el("option", { value: priority, defaultSelected: word === "normal" }, `P${priority} ${word}`));
  askFirst({
    path: "cards",
    title: "Add a card",
    fields: [
      field("Title", el("input", { name: "title", required: true, autocomplete: "off", placeholder: "What should change" })),
      field("Text", el("textarea", { name: "body", placeholder: "Details, in Markdown" })),
      field("Priority", el("select", { name: "priority" }, options)),
      field("Keep it out of the queue, as a draft", el("input", { name: "draft", type: "checkbox" })),
    ],
    verb: "Add this card",
    addsUp: true,
    bodyOf: (values) => ({ ...values, priority: Number(values.priority) }),
    done: announce,
  });
}

function pause() {
  askFirst({
    path: "pause",
    title: "Pause claiming and landing?",
    explain: "No card is claimed and none lands, in any clone, until someone resumes. Sessions finish their cards.",
    fields: [field("Reason", el("textarea", { name: "reason", placeholder: "Why, for everyone to see" }))],
    verb: "Pause everywhere",
    bodyOf: (values) => values,
    done: announce,
  });
}

function resume(paused) {
  askFirst({
    path: "resume",
    title: "Resume claiming and landing?",
    explain: `They were paused by ${whoAndWhy(paused)}`,
    verb: "Resume everywhere",
    bodyOf: () => ({}),
    done: announce,
  });
}

// tellButton takes a slot of the board. It returns null for one that cannot be told: a stopped one, or another clone's.
export function tellButton({ slot, card, host, state }, done = announce) {
  if (host || state === "stopped") return null;
  const onclick = () => askFirst({
    path: `slots/${slot}/tell`,
    title: card ? `Tell slot ${slot}, on #${card}` : `Tell slot ${slot}`,
    fields: [field("Message", el("textarea", { name: "text", required: true, placeholder: "What the session should know" }))],
    verb: "Send message",
    addsUp: true,
    bodyOf: ({ text }) => ({ text, card: card ?? 0 }),
    done,
  });
  return el("button", { className: "tell", ariaLabel: `Tell slot ${slot}`, onclick }, "Tell");
}

// The conversation behind an ask: its transcript, and side questions to a copy of the session.

import { call } from "./api.js";
import { build, el, mark } from "./dom.js";
import { saveDraft } from "./drafts.js";
import { entry } from "./entry.js";
import { keep } from "./notice.js";

// In milliseconds. The server gives the copy three minutes.
const replyTimeout = 200_000;

const speakers = { assistant: "agent", tool: "tool call", copy: "a copy of the session" };
const turn = (role, content) => el("div", { className: `turn ${role}` }, el("small", {}, speakers[role] ?? role), content);
const words = (text) => el("p", {}, text);
const failure = (error) => turn("error", words(error.status ? error.message : "The connection was lost."));

// conversationOf returns two buttons, and the panels that they open.
export function conversationOf(ask) {
  const source = el("div", { className: "turns source", tabIndex: 0, role: "log", ariaLabel: "The transcript around this ask" });
  const about = aboutPanel(ask);
  return {
    buttons: [
      drawer("Go to source", source, () => loadSource(ask, source)),
      drawer("Ask about this", about, () => about.querySelector("textarea").focus()),
    ],
    panels: [source, about],
  };
}

function drawer(name, panel, opened) {
  const button = el("button", {}, name);
  const setOpen = (isOpen) => {
    panel.hidden = !isOpen;
    button.ariaExpanded = String(isOpen);
  };
  setOpen(false);
  button.onclick = () => {
    setOpen(panel.hidden);
    if (!panel.hidden) opened();
  };
  panel.addEventListener("restore", () => setOpen(true));
  return button;
}

async function loadSource(ask, panel) {
  panel.replaceChildren(words("Loading…"));
  try {
    const turns = await call(`asks/${ask.id}/source`);
    const shown = turns.map(({ role, text }) => turn(role, words(text)));
    const here = el("div", { className: "here" }, mark(), "Asked here");
    const later = turns.findIndex(({ at }) => Date.parse(at) > Date.parse(ask.since));
    panel.replaceChildren(...shown.toSpliced(later < 0 ? turns.length : later, 0, here));
    panel.scrollTop = here.offsetTop + 3 * here.offsetHeight - panel.clientHeight;
  } catch (error) {
    panel.replaceChildren(failure(error));
  }
}

// A question stays in its field until the reply is there, so that it is a draft like any other.
function aboutPanel(ask) {
  const thread = el("div", { className: "turns", role: "log" });
  const form = entry("question", "Ask a read-only copy of the session", "Ask", async (field) => {
    const question = field.value.trim();
    if (!question || field.readOnly) return;
    const card = field.closest(".ask");
    const pending = turn("copy", words("Thinking…"));
    thread.querySelector(".error")?.remove();
    thread.append(pending);
    field.readOnly = true;
    saveDraft(ask, card, true);
    try {
      const tree = await call(`asks/${ask.id}/about`, { question }, replyTimeout);
      const reply = tree ? build(tree) : words("It said nothing.");
      if (card.isConnected) {
        pending.replaceWith(turn("you", words(question)), turn("copy", reply));
        field.value = "";
        saveDraft(ask, card);
      } else {
        keep([`You asked a copy of ${ask.who}: ${question}`, reply], `reply ${ask.id}`);
      }
    } catch (error) {
      pending.replaceWith(failure(error));
    }
    field.readOnly = false;
  });
  form.elements.question.dataset.label = "Side question:";
  return el("div", { className: "about" }, thread, form);
}

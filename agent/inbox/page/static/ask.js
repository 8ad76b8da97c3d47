// One ask: what it is about, its answers, and the conversation behind it.

import { sendAnswer } from "./answer.js";
import { call } from "./api.js";
import { age, build, el, mark } from "./dom.js";

const labels = { allow: "Allow", deny: "Deny", ready: "Make ready", continue: "Continue", yes: "Yes", no: "No", always: "Allow always", dismiss: "Dismiss" };
const planLabels = { allow: "Approve", deny: "Reject" };
const speakers = { assistant: "agent", tool: "tool call", copy: "a copy of the session" };

// askCard returns the ask's element, and calls closed once an answer has settled it. title is its card's title.
export function askCard(ask, title, closed) {
  const answers = el("fieldset", { className: "answers" });
  const send = async (reply) => {
    answers.disabled = true;
    card.ariaBusy = "true";
    if (await sendAnswer(ask, reply)) closed();
    answers.disabled = false;
    card.ariaBusy = null;
  };
  const needsForm = ask.questions?.length > 1 || ask.questions?.[0].several;
  answers.append(...(needsForm ? [questionForm(ask, send)] : oneTap(ask, send)));
  const card = el("article", { id: ask.id, className: `ask panel ${ask.kind}`, tabIndex: -1, ariaLabel: `${ask.kind} from ${ask.who}` },
    el("div", { className: "meta" }, mark(), el("strong", {}, ask.who), el("span", { className: "kind" }, ask.kind),
      el("a", { href: `#${ask.id}`, title: "Link to this ask" }, age(ask.since))),
    title && el("p", { className: "title" }, title),
    !needsForm && heading(ask),
    ask.detail && Object.assign(build(ask.detail), ask.format === "diff" && { tabIndex: 0 }),
    ask.denied && ask.rules && el("p", {}, `Allowing it always keeps: ${ask.rules.join(", ")}`),
    answers,
    ask.session && tools(ask, send));
  return card;
}

// heading omits the text that the detail repeats in full.
function heading(ask) {
  let words = ask.summary;
  if (ask.questions) words = ask.questions[0].text;
  else if (ask.format === "command" || ask.kind === "message") words = ask.summary.split(": ")[0];
  else if (ask.detail && ask.kind !== "permission") {
    words = { verify: "", split: "Split the card", parked: "", landing: "", trouble: "Only you can fix this", plan: "", stalled: "Stopped with its card unfinished", terminal: "Waits in its terminal" }[ask.kind] ?? words;
  }
  return words && el("h3", { className: "summary" }, words);
}

// draftOf returns what has been typed as an answer.
export const draftOf = (card) => card.querySelector(".answers textarea")?.value.trim() ?? "";

// oneTap sends what has been typed along with a choice, such as the reason with Deny.
function oneTap(ask, send) {
  const options = ask.questions?.[0].options;
  const buttons = ask.choices.map((choice, i) => {
    const label = options ? choice : (ask.kind === "plan" ? planLabels : labels)[choice];
    const onclick = ({ target }) => send({ choice, text: draftOf(target.closest(".ask")) });
    return el("button", { className: i === 0 && !options ? "primary" : "", ariaKeyShortcuts: i + 1, onclick },
      el("kbd", { ariaHidden: "true" }, `${i + 1}`), optionText(typeof label === "string" ? label : choice, options?.[i].description));
  });
  return [
    buttons.length > 0 && el("div", { className: options ? "choices options" : "choices" }, buttons),
    ask.text_hint && entry(ask.text_hint, "Send", (text) => send({ text })),
  ].filter(Boolean);
}

const optionText = (label, description) => el("span", {}, label, description && el("small", {}, description));

// entry is a text field with its button. Enter sends, and Shift+Enter starts a new line.
function entry(hint, verb, submit) {
  const field = el("textarea", { rows: 1, required: true, placeholder: hint, ariaLabel: hint, enterKeyHint: "send" });
  const form = el("form", { className: "entry" }, field, el("button", {}, verb));
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(field.value, field);
  };
  return form;
}

// questionForm is for several questions, or one that takes several answers.
function questionForm(ask, send) {
  const groups = ask.questions.map((question, i) => {
    const other = el("input", { placeholder: "Another answer", ariaLabel: `Another answer to: ${question.text}` });
    const boxes = (question.options ?? []).map(({ label }) => el("input", { type: question.several ? "checkbox" : "radio", name: `q${i}`, value: label }));
    const group = el("fieldset", { className: "options" }, el("legend", { className: "summary" }, question.text),
      boxes.map((box, j) => el("label", {}, box, optionText(box.value, question.options[j].description))), other);
    const answer = () => [...boxes.filter((box) => box.checked).map((box) => box.value), other.value.trim()].filter(Boolean).join(", ");
    group.oninput = ({ target }) => {
      if (!question.several && target === other) boxes.forEach((box) => (box.checked = false));
      else if (!question.several) other.value = "";
      other.required = !answer();
    };
    other.required = true;
    return { group, answer };
  });
  const onsubmit = (event) => {
    event.preventDefault();
    send({ answers: groups.map(({ answer }) => answer()) });
  };
  return el("form", { className: "questions", onsubmit }, groups.map(({ group }) => group), el("button", { className: "primary" }, "Send answers"));
}

function tools(ask, send) {
  const drawer = (name, content, opened) => {
    const button = el("button", { ariaExpanded: "false" }, name);
    content.hidden = true;
    button.onclick = () => {
      content.hidden = !content.hidden;
      button.ariaExpanded = String(!content.hidden);
      if (!content.hidden) opened();
    };
    return button;
  };
  const source = el("div", { className: "turns source", tabIndex: 0, role: "log", ariaLabel: "The transcript around this ask" });
  const about = aboutPanel(ask);
  return [
    el("div", { className: "tools" },
      drawer("Go to source", source, () => loadSource(ask, source)),
      drawer("Ask about this", about, () => about.querySelector("textarea").focus()),
      ask.questions && el("button", { className: "decline", onclick: () => send({ choice: "deny" }) }, "Decline")),
    source, about,
  ];
}

const turn = (role, content) => el("div", { className: `turn ${role}` }, el("small", {}, speakers[role] ?? role), content);
const words = (text) => el("p", {}, text);
const failure = (error) => turn("error", words(error.status ? error.message : "The connection was lost."));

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

function aboutPanel(ask) {
  const thread = el("div", { className: "turns", role: "log" });
  const form = entry("Ask a read-only copy of the session", "Ask", async (question, field) => {
    if (!question.trim()) return;
    const pending = turn("copy", words("Thinking…"));
    thread.append(turn("you", words(question)), pending);
    field.value = "";
    try {
      const reply = await call(`asks/${ask.id}/about`, { question });
      pending.replaceWith(turn("copy", reply ? build(reply) : words("It said nothing.")));
    } catch (error) {
      pending.replaceWith(failure(error));
    }
  });
  return el("div", { className: "about" }, thread, form);
}

// The ways to answer an ask: a button for each choice, a field for text, or a form of questions.

import { el, visible } from "./dom.js";
import { typedIn } from "./drafts.js";
import { entry } from "./entry.js";

const labels = { allow: "Allow", deny: "Deny", ready: "Make ready", continue: "Continue", always: "Allow always", dismiss: "Dismiss" };
// An agent words the choices of a question or a verify, so those are shown as they are.
const labelsByKind = {
  plan: { allow: "Approve", deny: "Reject" },
  trouble: { recheck: "Check again", restore: "Restore the cards", dismiss: "Leave them closed" },
  verify: { yes: "Yes", no: "No" },
  question: {},
};

function labelOf(ask, choice) {
  const known = labelsByKind[ask.kind] ?? labels;
  return Object.hasOwn(known, choice) ? known[choice] : choice;
}

// What text alone does: the word on the field's button, and the rest of a sentence that starts with Enter.
const denial = { verb: "Deny", does: "denies, with your text as the reason" };
const textAloneByKind = {
  permission: denial,
  split: denial,
  message: denial,
  plan: { verb: "Reject", does: "rejects the plan, and asks for what you typed" },
  protected: { verb: "Deny", does: "sends the card back, with your text as the reason" },
  parked: { verb: "Make ready", does: "makes the card ready, with your text as a note" },
  stalled: { verb: "Continue", does: "wakes the session with your text" },
};

// textEntry says what Enter does in a line of its own, since a placeholder goes with the first letter.
function textEntry(ask, send) {
  const { verb, does } = textAloneByKind[ask.kind] ?? { verb: "Send", does: "sends your text as the answer" };
  const form = entry("text", ask.text_hint, verb, ({ value }) => send({ text: value }));
  const tapped = ask.choices.includes("allow") && ask.kind in textAloneByKind ? labelOf(ask, "allow") : "an answer";
  const along = ask.choices.length > 1 ? ` Or tap ${tapped} above, and your text goes with it.` : "";
  const hint = el("p", { id: `hint-${ask.id}`, className: "hint" }, `Enter ${does}.${along}`);
  form.elements.text.setAttribute("aria-describedby", hint.id);
  return [form, hint];
}

// needsForm reports whether an ask has several questions, or one that takes several answers.
export const needsForm = (ask) => Boolean(ask.questions?.length > 1 || ask.questions?.[0].several);

// answerControls returns the controls, which call send with a reply.
export const answerControls = (ask, send) => (needsForm(ask) ? [questionForm(ask, send)] : oneTap(ask, send));

// oneTap sends what has been typed along with a choice, such as the reason with Deny.
function oneTap(ask, send) {
  const options = ask.questions?.[0].options;
  const rules = ask.rules ?? [];
  const choices = rules.length > 0 && !ask.choices.includes("always") ? [...ask.choices, "always"] : ask.choices;
  const buttons = choices.map((choice, i) => {
    const onclick = ({ target }) => send({ choice, text: typedIn(target.closest(".answers")) });
    return el("button", { className: i === 0 && !options ? "primary" : "", ariaKeyShortcuts: i + 1, onclick },
      el("kbd", { ariaHidden: "true" }, `${i + 1}`), optionText(labelOf(ask, choice), options?.[i].description));
  });
  return [
    rules.length > 0 && el("p", { className: "rules" }, "Allowing always keeps:", rules.map((rule) => el("code", {}, visible(rule)))),
    buttons.length > 0 && el("div", { className: options ? "choices options" : "choices" }, buttons),
    ...(ask.text_hint ? textEntry(ask, send) : []),
  ].filter(Boolean);
}

const optionText = (label, description) => el("span", {}, visible(label), description && el("small", {}, visible(description)));

function questionForm(ask, send) {
  const groups = ask.questions.map(questionGroup);
  const onsubmit = (event) => {
    event.preventDefault();
    send({ answers: groups.map(({ answer }) => answer()) });
  };
  const onclick = () => groups.forEach(({ requireAnswer }) => requireAnswer()); // Enter in a field also clicks the button
  return el("form", { className: "questions", onsubmit }, groups.map(({ group }) => group),
    el("button", { className: "primary", onclick }, "Send answers"));
}

// questionGroup never erases text: an option that is picked after typing is sent with it.
function questionGroup(question, i) {
  const options = question.options ?? [];
  const other = el("input", { name: `other-${i}`, placeholder: "Another answer", ariaLabel: `Another answer to: ${question.text}` });
  const boxes = options.map(({ label }) => el("input", { type: question.several ? "checkbox" : "radio", name: `option-${i}`, value: label }));
  for (const field of [...boxes, other]) field.dataset.label = question.text;
  const group = el("fieldset", { className: "options" }, el("legend", { className: "summary" }, visible(question.text)),
    boxes.map((box, j) => el("label", {}, box, optionText(box.value, options[j].description))), other);
  const answer = () => [...boxes.filter((box) => box.checked).map((box) => box.value), other.value.trim()].filter(Boolean).join(", ");
  const requireAnswer = () => {
    other.required = !answer();
  };
  other.oninput = () => {
    if (question.several) return;
    for (const box of boxes) box.checked = false;
  };
  return { group, answer, requireAnswer };
}

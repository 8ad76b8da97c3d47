// One ask: what it is about, its answers, and the conversation behind it.

import { sendAnswer } from "./answer.js";
import { answerControls, needsForm } from "./choices.js";
import { conversationOf } from "./conversation.js";
import { age, build, el, isWeb, link, mark, visible } from "./dom.js";
import { clearFields, restoreDraft, saveDraft, typedIn } from "./drafts.js";

// The headings of the kinds whose detail repeats the summary in full.
const headings = {
  verify: "", split: "Split the card", parked: "", landing: "", trouble: "", plan: "",
  stalled: "Stopped with its card unfinished", terminal: "Waits in its terminal",
};

// The troubles of the base are told apart by their first choice.
const troubleTitles = { recheck: "The base is red", restore: "The base has lost landed cards" };

// askCard returns the ask's element. It calls answered when an answer is no longer under way, with whether that closed
// the ask.
export function askCard(ask, answered) {
  const answers = el("fieldset", { className: "answers" });
  async function send(reply) {
    if (card.ariaBusy) return;
    answers.disabled = true;
    card.ariaBusy = "true";
    saveDraft(ask, card, true);
    const settled = await sendAnswer(ask, reply);
    answers.disabled = false;
    card.ariaBusy = null;
    if (settled) {
      clearFields(answers);
      saveDraft(ask, card, card.querySelector("[readonly]") !== null);
    }
    answered(settled && reply.choice !== "recheck"); // a red base stays listed until it is green
  }
  answers.append(...answerControls(ask, send));
  const conversation = ask.session ? conversationOf(ask) : { buttons: [], panels: [] };
  const decline = () => send({ choice: "deny", text: typedIn(answers) });
  const tools = [...conversation.buttons];
  if (ask.questions) tools.push(el("button", { className: "decline", onclick: decline }, "Decline"));
  const card = el("article", { id: ask.id, className: `ask panel ${ask.kind}`, tabIndex: -1, ariaLabel: `${ask.kind} from ${ask.who}` },
    header(ask),
    !needsForm(ask) && heading(ask),
    ask.detail && Object.assign(build(ask.detail), ask.format === "diff" && { tabIndex: 0 }),
    answers,
    tools.length > 0 && el("div", { className: "tools" }, tools),
    conversation.panels);
  restoreDraft(ask, card);
  card.oninput = () => saveDraft(ask, card);
  return card;
}

function header(ask) {
  const links = [
    isWeb(ask.url) && link(ask.url, "Issue"),
    ask.pr && link(ask.pr_url, `PR #${ask.pr}`),
    isWeb(ask.check_url) && link(ask.check_url, "Failing check"),
  ];
  const asker = ask.slot > 0 && ask.who.replace(/ #\d+$/, ""); // the title has the card's number
  return el("div", { className: "head" },
    el("div", { className: "meta" }, mark(), title(ask), el("a", { href: `#${ask.id}`, title: "Link to this ask" }, age(ask.since))),
    el("div", { className: "origin" }, el("span", {}, [asker, ask.kind].filter(Boolean).join(" · ")), links));
}

function title(ask) {
  if (ask.card) {
    const words = el("span", {}, el("strong", {}, `#${ask.card}`), ` ${visible(ask.title ?? "")}`);
    return el("a", { className: "title", href: `#card-${ask.card}` }, words);
  }
  let words = "No card";
  if (ask.kind === "trouble") words = troubleTitles[ask.choices[0]] ?? "Only you can fix this";
  return el("span", { className: "title" }, words);
}

// heading omits the text that the detail repeats in full.
function heading(ask) {
  let words = ask.summary;
  if (ask.questions) words = ask.questions[0].text;
  else if (ask.format === "command" || ask.kind === "message") words = ask.summary.split(": ")[0];
  else if (ask.detail) words = headings[ask.kind] ?? words;
  return words && el("h3", { className: "summary" }, visible(words));
}

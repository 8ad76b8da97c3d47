// What has been typed or ticked in an ask, and not sent. It outlives a reload, and is given back if its ask closes.

import { el } from "./dom.js";
import { keep } from "./notice.js";

// Each tab has its own drafts, so that one does not give back what another has sent.
const key = "slotkit-drafts";

// drafts holds {who, entries, tried} by the id of its ask. returned holds those whose notice is yet to be dismissed.
const { drafts = {}, returned = {} } = JSON.parse(sessionStorage.getItem(key) ?? "{}");

function store() {
  try {
    sessionStorage.setItem(key, JSON.stringify({ drafts, returned }));
  } catch {
    // With the storage full, drafts last until a reload.
  }
}

const fieldsOf = (root) => [...root.querySelectorAll("textarea, input")];
const isBox = (field) => field.type === "radio" || field.type === "checkbox";

// entriesOf reads the fields that hold something. A field's data-label says what it is for, where that is not plain.
function entriesOf(root) {
  const filled = fieldsOf(root).filter((field) => (isBox(field) ? field.checked : field.value.trim()));
  return filled.map(({ name, value, dataset }) => ({ name, value, label: dataset.label }));
}

const wordsOf = (entries) => entries.map(({ label, value }) => (label ? `${label} ${value.trim()}` : value.trim())).join("\n");

// typedIn returns all that the fields under root hold, as text.
export const typedIn = (root) => wordsOf(entriesOf(root));

// saveDraft records what an ask's fields hold. tried says that the server may have got it.
export function saveDraft(ask, card, tried = false) {
  const entries = entriesOf(card);
  if (entries.length > 0) drafts[ask.id] = { who: ask.who, entries, tried };
  else delete drafts[ask.id];
  store();
}

// clearFields empties the fields under root, once what they held has been sent.
export function clearFields(root) {
  for (const field of fieldsOf(root)) {
    if (isBox(field)) field.checked = false;
    else field.value = "";
  }
}

// restoreDraft fills in an ask's new element, and gives back what it has no field for.
export function restoreDraft(ask, card) {
  const draft = drafts[ask.id];
  if (!draft) return;
  const unplaced = [];
  for (const entry of draft.entries) {
    const field = fieldsOf(card).find((field) => field.name === entry.name && (!isBox(field) || field.value === entry.value));
    if (!field) unplaced.push(entry);
    else if (isBox(field)) field.checked = true;
    else field.value = entry.value;
    field?.dispatchEvent(new Event("restore", { bubbles: true })); // opens the drawer that it is in
  }
  if (unplaced.length > 0) giveBack(ask.id, { ...draft, entries: unplaced });
  saveDraft(ask, card, draft.tried);
}

// returnDrafts gives back the drafts of all asks but these.
export function returnDrafts(openIDs) {
  for (const [id, draft] of Object.entries(drafts)) {
    if (openIDs.includes(id)) continue;
    delete drafts[id];
    giveBack(id, draft);
  }
}

function giveBack(id, draft) {
  returned[id] = { ...draft, entries: [...(returned[id]?.entries ?? []), ...draft.entries] };
  store();
  showReturned(id);
}

function showReturned(id) {
  const { who, entries, tried } = returned[id];
  const why = tried ? `The ask of ${who} has closed. You had typed:` : `The ask of ${who} closed before you sent:`;
  keep([why, el("pre", {}, wordsOf(entries))], `draft ${id}`, () => {
    delete returned[id];
    store();
  });
}

Object.keys(returned).forEach(showReturned);

// Sends an answer, and says what became of it.

import { request } from "./api.js";
import { visible } from "./dom.js";
import { tell, warn } from "./notice.js";

const followEvery = 1000;

const keyOf = (ask) => `answer ${ask.id}`; // a retry's notice replaces the last try's

// typedIn quotes what a person may have typed, since its field goes with the ask.
function typedIn(reply) {
  const typed = [...(reply.answers ?? []), reply.text].filter(Boolean).join("; ");
  return typed ? ` You wrote: ${typed}` : "";
}

// sendAnswer never throws. It returns whether the ask is settled, by this answer or by another.
export async function sendAnswer(ask, reply) {
  try {
    report(ask, reply, await request(`asks/${ask.id}/answer?follow`, reply));
    return true;
  } catch (error) {
    const gone = error.status === 410;
    if (!error.status) warn(`The connection was lost, so your answer to ${ask.who} may not have been sent.${typedIn(reply)}`, keyOf(ask));
    else warn(`Not sent: ${error.message}.${gone ? typedIn(reply) : ""}`, keyOf(ask));
    return gone;
  }
}

function confirmation(ask, reply, did) {
  const kept = ask.rules && reply.choice === "always" && `Allowed from now on: ${visible(ask.rules.join(", "))}`;
  if (ask.denied || ask.kind === "trouble") return kept || `Done: ${did}`;
  return [`Sent to ${ask.who}: ${did}`, kept].filter(Boolean).join(". ");
}

// report shows the server's reply to an answer or to a look at its delivery. shown is the notice that it last showed, which
// stays dismissed once it has been.
function report(ask, reply, { status, value }, shown) {
  if (status !== 202) return tell(confirmation(ask, reply, value), keyOf(ask));
  const notice = value.pending ? value.notice : value.notice + typedIn(reply);
  if (notice !== shown) warn(notice, keyOf(ask));
  if (value.pending) setTimeout(follow, followEvery, ask, reply, notice);
}

// follow asks what became of an answer that is not confirmed, until that is known or never can be.
async function follow(ask, reply, shown) {
  try {
    report(ask, reply, await request(`asks/${ask.id}/delivery`), shown);
  } catch (error) {
    if (error.status === 410) warn(`Not sent: ${error.message}.${typedIn(reply)}`, keyOf(ask));
    else if (error.status === 409) warn(`Your answer to ${ask.who} is not confirmed: ${error.message}.${typedIn(reply)}`, keyOf(ask));
    else setTimeout(follow, followEvery, ask, reply, shown); // the server is out of reach, or this browser is signed out
  }
}

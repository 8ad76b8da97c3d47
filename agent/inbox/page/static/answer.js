// Sends an answer, and says what became of it.

import { request } from "./api.js";
import { tell, warn } from "./notice.js";

// sendAnswer never throws. It returns whether the ask is settled, by this answer or by another.
export async function sendAnswer(ask, reply) {
  const key = `answer ${ask.id}`; // a retry's notice replaces the last try's
  try {
    const { value } = await request(`asks/${ask.id}/answer`, reply);
    tell(`Sent to ${ask.who}: ${value}`, key);
    return true;
  } catch (error) {
    const gone = error.status === 410;
    const words = reply.text || reply.answers?.join("; ");
    const typed = words ? ` You wrote: ${words}` : "";
    if (!error.status) warn(`The connection was lost, so your answer to ${ask.who} may not have been sent.${typed}`, key);
    else warn(`Not sent: ${error.message}.${gone ? typed : ""}`, key);
    return gone;
  }
}

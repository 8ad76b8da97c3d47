// Keeps the page in sync with the server, and follows links.

import { call, hasToken } from "./api.js";
import { hideAsks, openAsks, reach, syncAsks } from "./asks.js";
import { boardSections } from "./board.js";
import { followCardLink, showWantedCard } from "./card.js";
import { showAges } from "./dom.js";
import { warn } from "./notice.js";
import { syncReport } from "./report.js";
import { redraw } from "./rows.js";
import { hideSignIn, offerToken, showSignIn } from "./signin.js";
import { showSteering } from "./steer.js";
import { showView } from "./views.js";

// Short polls, since a browser has six connections for all of a host's tabs, and every notification opens one more.
const pollEvery = 600;

const $ = (id) => document.getElementById(id);
let wanted = ""; // the ask that a link named, until it is reached

async function poll() {
  try {
    if (hasToken()) await refresh();
    else signIn(false);
    $("offline").hidden = true;
  } catch (error) {
    $("offline").hidden = error.status === 401;
    if (error.status === 401) signIn(true);
  }
  document.body.classList.toggle("offline", !$("offline").hidden);
  setTimeout(poll, pollEvery);
}

function signIn(refused) {
  showSignIn(refused);
  hideAsks();
}

async function refresh() {
  const link = wanted; // only a board that was read after the link was opened can tell that its ask is gone
  const { now, ...board } = await call("board");
  await syncAsks(board);
  hideSignIn();
  $("name").textContent = board.name;
  drawBoard(board);
  showSteering(board);
  showWantedCard();
  showAges(now);
  syncReport();
  if (!link || link !== wanted) return;
  if (reach(link)) {
    wanted = "";
  } else if (!board.asks.includes(link)) {
    wanted = "";
    warn(`Ask ${link} is no longer open.`);
  }
}

function drawBoard(board) {
  const asks = openAsks();
  const askOf = (slot) => asks.find((ask) => !ask.denied && ask.slot === slot.slot && ask.host === slot.host)?.id;
  redraw($("board"), [board, asks.map(({ id }) => id)], () => boardSections(board, askOf));
}

// followLink reads the fragment, which is a token or an ask's id, and takes it out of the address bar.
function followLink() {
  const fragment = location.hash.slice(1);
  if (followCardLink(fragment)) return;
  history.replaceState(null, "", location.pathname);
  if (fragment.startsWith("token=")) offerToken(fragment);
  else if (/^\w{1,20}$/.test(fragment)) goToAsk(fragment);
}

function goToAsk(id) {
  showView("now");
  wanted = reach(id) ? "" : id;
}

addEventListener("hashchange", followLink);
followLink();
poll();

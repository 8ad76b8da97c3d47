// Fetches the report, and draws from it the summary, the Board view and the Report view.

import { call } from "./api.js";
import { column, columnsOf } from "./columns.js";
import { el, mark } from "./dom.js";
import { cardLink, cardRow, list, quiet, redraw } from "./rows.js";
import { timeline } from "./timeline.js";
import { cost } from "./words.js";

const reloadEvery = 5000;

const $ = (id) => document.getElementById(id);
let due = 0; // when the next request is; never, while one is under way
let latest = 0; // the number of the last request, whose reply alone counts

// syncReport is called by every poll. A tab that nobody looks at asks for nothing, since a report can cost requests to
// the forge.
export function syncReport() {
  if (!document.hidden && performance.now() >= due) load("");
}

async function load(flags) {
  const request = ++latest;
  due = Infinity;
  const { report, error } = await call(`report?since=${$("period").value}${flags}`).then((value) => ({ report: value }), (reason) => ({ error: reason }));
  if (request !== latest) return;
  due = performance.now() + reloadEvery;
  if (report) draw(report);
  const warnings = report ? (report.warnings ?? []) : [`The report could not be loaded, so this may be out of date: ${error.message}`];
  for (const place of document.querySelectorAll(".report-warnings")) {
    redraw(place, warnings, () => warnings.map((warning) => el("p", { className: "panel warning" }, warning)));
  }
}

function draw(report) {
  const period = $("period").selectedOptions[0].text;
  const totals = totalsOf(report);
  const figures = () => totals.map(([figure, name]) => el("span", { className: `figure ${name === "failed" && figure > 0 ? "warning" : ""}` }, el("strong", {}, `${figure}`), ` ${name}`));
  redraw($("summary"), [period, totals], () => [quiet(period), figures()]);
  redraw($("totals"), totals, figures);
  const columns = columnsOf(report);
  redraw($("columns"), columns, () => columns.map(column));
  $("columns-period").textContent = `Landed and closed: ${period.toLowerCase()}.`;
  redraw($("timeline"), [report.slots, report.until], () => [timeline(report)]);
  const { asks, failed, waiting, working, landed, closed, setbacks, flaky, denied } = report;
  redraw($("lists"), [asks, failed, waiting, working, landed, closed, setbacks, flaky, denied], () => [
    counted("Needs you", asks, askRow),
    counted("Failed", failed, cardRow),
    counted("Waiting", waiting.map((card) => (card.for === "slot" ? { why: "waits for a slot", ...card } : card)), cardRow),
    counted("In progress", working, cardRow),
    counted("Landed", landed, cardRow),
    counted("Closed", closed, cardRow),
    counted("Came back or began again", setbacks, setbackRow),
    counted("Flaky", flaky, tallyRow),
    counted("Denied", denied, tallyRow),
  ]);
}

const totalsOf = (report) => [
  [report.landed.length, "landed"],
  [report.failed.length, "failed"],
  [report.waiting.length, "waiting"],
  [cost(report) || "$0.00", "spent"],
];

const counted = (title, items, rowOf) => items.length > 0 && list(`report ${title}`, `${title} · ${items.length}`, items, rowOf);

const askRow = ({ id, why }) => el("li", { className: "card-row" }, el("a", { className: "card-link", href: `#${id}` }, mark(), why));

const setbackRow = ({ card, title, at, why }) => cardRow({ card, title, at, why });

const tallyRow = ({ what, times, cards }) => el("li", { className: "card-row" },
  el("p", { className: "tally" }, el("strong", {}, `${times}× `), what),
  el("div", { className: "facts" }, cards.map((card) => cardLink(card))));

$("period").onchange = () => load("");
document.addEventListener("changed", () => load("&fresh"));

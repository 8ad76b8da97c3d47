// The timeline: a row per slot, coloured by what the slot did.

import { el } from "./dom.js";
import { cardLink, quiet } from "./rows.js";
import { duration, slotName, stamp, timeOfDay, weekday } from "./words.js";

const activities = {
  working: "working", gate: "gate", ci: "waiting for CI", person: "waiting for a person", idle: "idle", paused: "paused", dead: "dead",
};
const minute = 60_000;
const tickSteps = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880].map((minutes) => minutes * minute);
const maxTicks = 6;

let picked = null; // {slot, at}: the moment whose span is described under its row

// timeline starts when the first slot did, so that a short night fills the width.
export function timeline(report) {
  if (report.slots.length === 0) return el("p", { className: "quiet" }, "No slot ran.");
  const from = Math.min(...report.slots.map(({ spans }) => Date.parse(spans[0].from)));
  const length = Math.max(1, Date.parse(report.until) - from);
  const scale = { from, length, percent: (at) => `${(100 * (at - from)) / length}%` };
  const titles = new Map([report.landed, report.failed, report.closed, report.waiting, report.working, report.drafts].flat().map((c) => [c.card, c.title]));
  return [legend(report.seconds), axis(scale), ...report.slots.map((slot) => slotRow(slot, scale, titles))];
}

const spent = (seconds) => Object.keys(activities).filter((activity) => seconds[activity] > 0);

function legend(seconds) {
  const total = Object.values(seconds).reduce((sum, part) => sum + part);
  const item = (activity) => el("li", {}, el("span", { className: `swatch ${activity}` }), `${activities[activity]} `,
    el("strong", {}, `${Math.round((100 * seconds[activity]) / total)}%`));
  return el("ul", { className: "legend" }, spent(seconds).map(item));
}

// axis has its ticks on round local times.
function axis({ from, length, percent }) {
  const step = tickSteps.find((candidate) => length / candidate <= maxTicks) ?? tickSteps.at(-1);
  const midnight = new Date(from).setHours(0, 0, 0, 0);
  const margin = length / 20; // so that a label stays within the row
  const ticks = [];
  for (let at = midnight + Math.ceil((from + margin - midnight) / step) * step; at < from + length - margin; at += step) {
    const tick = el("span", {}, new Date(at).getHours() === 0 && step >= 60 * minute ? weekday(at) : timeOfDay(at));
    tick.style.left = percent(at);
    ticks.push(tick);
  }
  return el("div", { className: "axis", ariaHidden: "true" }, ticks);
}

function slotRow(slot, scale, titles) {
  const name = slotName(slot);
  const totals = spent(slot.seconds).map((activity) => `${activities[activity]} ${duration(slot.seconds[activity])}`).join(" · ");
  const track = el("div", { className: "track", role: "img", ariaLabel: `${name}: ${totals}` }, slot.spans.map((span) => bar(span, scale)));
  const caption = el("div", { className: "caption" });
  function describe() {
    const span = picked?.slot === name && slot.spans.find(({ from, to }) => Date.parse(from) <= picked.at && picked.at < Date.parse(to));
    caption.replaceChildren(span ? el("span", {}, spanWords(span)) : quiet(totals), span?.card ? cardLink(span.card, titles.get(span.card)) : "");
  }
  track.onclick = ({ clientX }) => {
    const box = track.getBoundingClientRect();
    picked = { slot: name, at: scale.from + (scale.length * (clientX - box.left)) / box.width };
    describe();
  };
  describe();
  return el("div", { className: "lane" }, el("p", {}, el("strong", {}, name), slot.death && el("span", { className: "warning" }, ` dead: ${slot.death}`)), track, caption);
}

const spanWords = ({ activity, from, to }) =>
  `${stamp(from)}–${timeOfDay(to)} · ${activities[activity] ?? activity} ${duration((Date.parse(to) - Date.parse(from)) / 1000)}`;

function bar(span, { from, percent }) {
  const element = el("span", { className: span.activity, title: span.card ? `${spanWords(span)} · #${span.card}` : spanWords(span) });
  element.style.left = percent(Date.parse(span.from));
  element.style.width = percent(from + Date.parse(span.to) - Date.parse(span.from));
  return element;
}

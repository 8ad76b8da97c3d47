// The tabs, and which of the three views is shown. A reload keeps it, and the report's period.

const key = "slotkit-view";
const periodKey = "slotkit-period";
const period = document.getElementById("period");
const tabs = [...document.querySelectorAll("#tabs button")];

export function showView(name) {
  if (sessionStorage.getItem(key) !== name) scrollTo(0, 0);
  sessionStorage.setItem(key, name);
  for (const tab of tabs) {
    tab.ariaCurrent = tab.value === name ? "page" : null;
    document.getElementById(`${tab.value}-view`).hidden = tab.value !== name;
  }
}

for (const tab of tabs) tab.onclick = () => showView(tab.value);
document.getElementById("summary").onclick = () => showView("report");
// The pill's own handler goes to an ask, which must be on show by then.
document.getElementById("bar").addEventListener("click", () => showView("now"), { capture: true });
showView(sessionStorage.getItem(key) ?? "now");

period.addEventListener("change", () => sessionStorage.setItem(periodKey, period.value));
for (const option of period.options) {
  if (option.value === sessionStorage.getItem(periodKey)) option.selected = true;
}

// An ask takes no answer just after it has moved or come into view, so that a tap or a key meant for one cannot land on
// another.

const holdFor = 500; // milliseconds

const list = document.getElementById("asks");
const timers = new WeakMap(); // by element
const heights = new WeakMap(); // by ask

// hold disables the answers of one ask for a moment, or else those of all.
export function hold(element = list) {
  element.classList.add("moving");
  clearTimeout(timers.get(element));
  timers.set(element, setTimeout(() => element.classList.remove("moving"), holdFor));
}

// refuses reports whether an element is held. The wait then starts again, so that no tap of a quick series gets through.
export function refuses(element) {
  const held = element.closest(".moving");
  if (held) hold(held);
  return Boolean(held);
}

// An ask that had no height has just come into view. One that changes its height moves those below it.
const sizes = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (!heights.get(target)) hold(target);
    else for (let below = target.nextElementSibling; below; below = below.nextElementSibling) hold(below);
    heights.set(target, contentRect.height);
    if (!target.isConnected) sizes.unobserve(target);
  }
});

// guard holds a new ask, and watches it for as long as it is in the page.
export function guard(element) {
  hold(element);
  sizes.observe(element);
}

// What appears above the list moves all of it.
let listTop = 0;
new ResizeObserver(() => {
  if (list.offsetTop !== listTop) hold();
  listTop = list.offsetTop;
}).observe(document.body);

list.addEventListener("pointerdown", ({ target }) => refuses(target));
// Each of these uncovers the asks.
document.getElementById("notices").addEventListener("click", () => hold());
document.addEventListener("close", () => hold(), { capture: true });
document.addEventListener("visibilitychange", () => hold());

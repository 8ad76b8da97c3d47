// Elements are built from values. A string only ever becomes a text node.

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

// build makes the elements for a tree of render.go's nodes.
export function build({ tag, class: className = "", start, text = "", children = [] }) {
  if (!tag) return text;
  const properties = { a: { href: text, target: "_blank", rel: "noopener noreferrer" }, ol: { start: start ?? 0 } }[tag];
  const element = el(tag, { className, ...properties }, text);
  for (const child of children) element.append(build(child));
  return element;
}

// mark means "needs you". Nothing else uses this symbol.
export const mark = () => el("span", { className: "mark", role: "img", ariaLabel: "Needs you" });

// age is filled in by showAges.
export const age = (since) => since && el("time", { dateTime: since });

export function showAges(now) {
  for (const time of document.querySelectorAll("time")) {
    const seconds = Math.max(0, Math.round((Date.parse(now) - Date.parse(time.dateTime)) / 1000));
    const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
    if (seconds < 60) time.textContent = `${seconds}s`;
    else if (hours < 1) time.textContent = `${minutes}m`;
    else if (hours < 48) time.textContent = `${hours}h${String(minutes % 60).padStart(2, "0")}m`;
    else time.textContent = `${Math.floor(hours / 24)}d`;
  }
}

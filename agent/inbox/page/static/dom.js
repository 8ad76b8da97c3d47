// Elements are built from values. A string only ever becomes a text node.

import { duration } from "./words.js";

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

// outside gives the properties of a link that leaves the page.
const outside = (href) => ({ href, target: "_blank", rel: "noopener noreferrer" });

export const isWeb = (url) => /^https?:\/\//i.test(url ?? "");

// link opens in a new tab. Without an http or https address, it is plain text.
export const link = (url, ...children) => (isWeb(url) ? el("a", outside(url), ...children) : el("span", {}, ...children));

// build makes the elements for a tree of render.go's nodes.
export function build({ tag, class: className = "", text = "", children = [] }) {
  if (!tag) return text;
  const element = el(tag, { className, ...(tag === "a" && outside(text)) }, text);
  for (const child of children) element.append(build(child));
  return element;
}

// An emoji is matched whole, since its joiners and selectors hide nothing.
const emojiOrInvisible = /\p{Extended_Pictographic}\p{Emoji_Modifier}?\uFE0F?(?:\u200D(?=\p{Extended_Pictographic}))?|(?![\n\t ])([\p{Cc}\p{Cf}\p{Z}\p{DI}\u2800])/gu;
const codePoint = (char) => `‹U+${char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}›`;

// visible does for a short text what invisible.go does for a detail.
export const visible = (text) => text.replace(emojiOrInvisible, (match, invisible) => (invisible ? codePoint(invisible) : match));

// mark means "needs you". Nothing else uses this symbol.
export const mark = () => el("span", { className: "mark", role: "img", ariaLabel: "Needs you" });

// age is filled in by showAges.
export const age = (since) => since && el("time", { dateTime: since });

export function showAges(now) {
  for (const time of document.querySelectorAll("time")) {
    const seconds = Math.max(0, Math.round((Date.parse(now) - Date.parse(time.dateTime)) / 1000));
    const days = Math.floor(seconds / 86400);
    time.textContent = days < 2 ? duration(seconds) : `${days}d`;
  }
}

// Marks the glossary's terms in the app's text, and shows the definition of the one pointed at.
// canvas.py supplies GLOSSARY, which maps each term, in lower case, to its definition.

import { clamp, element } from "./dom.js";

const longestFirst = Object.keys(GLOSSARY).sort((a, b) => b.length - a.length);
const TERM = new RegExp(`(?<![\\p{L}\\d_])(${longestFirst.join("|")})s?(?![\\p{L}\\d_])`, "giu");

// Adds `text` to `box`, with the first use of each term marked. It never becomes markup.
export function appendText(box, text) {
  const marked = new Set();
  let end = 0;
  for (const match of text.matchAll(TERM)) {
    const definition = GLOSSARY[match[1].toLowerCase()];
    if (!definition || marked.has(definition)) continue;
    marked.add(definition);
    box.append(text.slice(end, match.index));
    element(box, "span", "junta-term", match[0]).setAttribute("aria-description", definition);
    end = match.index + match[0].length;
  }
  box.append(text.slice(end));
}

// Unchanged text is left alone, so that a term in it keeps the focus.
export function setText(box, text) {
  if (box.textContent === text && box.firstElementChild) return;
  box.replaceChildren();
  appendText(box, text);
}

// Marks the terms in the text that ipywidgets wrote. A term is underlined once, where it is first
// in view, and Tab stops there.
export function markTerms(root) {
  for (const label of root.querySelectorAll(".junta-text")) {
    if (!label.firstElementChild && label.textContent.search(TERM) >= 0) setText(label, label.textContent);
  }
  const seen = new Set();
  for (const term of root.querySelectorAll(".junta-term")) {
    const definition = term.getAttribute("aria-description");
    const away = term.closest("[style*='display: none'], .junta-fills :is(.junta-about, .junta-details)");
    const stop = away || seen.has(definition) ? "-1" : "0";
    if (term.getAttribute("tabindex") !== stop) term.tabIndex = stop;
    if (!away) seen.add(definition);
  }
}

export function watchTerms(root, parent, signal) {
  const tip = Object.assign(element(parent, "div", "junta-definition"), { role: "tooltip", popover: "manual" });
  const show = (term) => {
    tip.togglePopover(Boolean(term));
    if (!term) return;
    tip.textContent = term.getAttribute("aria-description");
    const { left, top, bottom } = term.getBoundingClientRect();
    const below = bottom + tip.offsetHeight + 4 < innerHeight;
    tip.style.left = `${clamp(left, 0, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${below ? bottom + 4 : top - tip.offsetHeight - 4}px`;
  };
  const listen = (type, action) => root.addEventListener(type, action, { signal });
  for (const type of ["pointerover", "focusin"]) listen(type, (event) => show(event.target.closest(".junta-term")));
  listen("focusout", (event) => event.target.matches(".junta-term") && show());
  listen("pointerleave", (event) => event.pointerType === "mouse" && show());
  listen("keydown", (event) => event.key === "Escape" && show());
}

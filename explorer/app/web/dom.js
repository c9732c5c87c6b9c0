// Helpers for the page. Words go in by textContent, so they never become markup.

export function element(parent, tag, className = "", text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.className = className;
  child.textContent = text;
  return child;
}

export function smallButton(parent, label, hint, onPress) {
  const button = element(parent, "button", "junta-tool", label);
  Object.assign(button, { type: "button", title: hint, onclick: onPress });
  return button;
}

export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
export const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

// Text that wraps now and then would resize every plot near it, so its box only grows.
export function holdHeights(boxes) {
  const heights = boxes.map((box) => box.getBoundingClientRect().height);
  boxes.forEach((box, index) => (box.style.minHeight = `${heights[index]}px`));
}

export function releaseHeights(boxes) {
  boxes.forEach((box) => (box.style.minHeight = ""));
}

export function spareLines(box) {
  if (!box.lastChild) return 0;
  const spare = box.getBoundingClientRect().bottom - box.lastChild.getBoundingClientRect().bottom;
  return spare / parseFloat(getComputedStyle(box.lastChild).lineHeight);
}

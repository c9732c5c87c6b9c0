// The app around the canvas: its size in the window, and its keys.

import { clamp, element } from "./dom.js";

const LEAST_HEIGHT = 440; // pixels; in a lower window, the page scrolls
const EMBEDDED_HEIGHT = 680; // where the window tells nothing, as in a frame that grows with its content
const LEAST_BESIDE = 64; // the width that controls beside the panels need, in units of the type size

export const scrollerOf = (root) => root.closest(".jp-WindowedPanel-outer");

// The height of the window that is left for the app. Near the top of the page, it needs no scrolling.
function room(root, lecture) {
  const scroller = scrollerOf(root);
  if (!scroller && !lecture) return EMBEDDED_HEIGHT;
  const height = scroller?.clientHeight ?? innerHeight;
  let above = root.getBoundingClientRect().top - (scroller?.getBoundingClientRect().top ?? 0);
  for (let parent = root.parentElement; parent; parent = parent.parentElement) above += parent.scrollTop;
  return Math.max(height - (above < height / 4 ? above : 0) - 14, LEAST_HEIGHT);
}

export function fitWindow(root) {
  const lecture = root.classList.contains("junta-lecture");
  const [width, height] = [root.clientWidth, Math.floor(room(root, lecture))];
  const size = lecture ? clamp(Math.min(width / 98, height / 50), 12, 26) : clamp(Math.min(width / 104, height / 52), 12, 18);
  root.style.setProperty("--junta-size", `${Math.round(size)}px`);
  root.style.setProperty("--junta-room", `${height}px`);
  root.classList.toggle("junta-narrow", width < LEAST_BESIDE * size);
}

// The file browser is closed in a small window, so the app itself leads to the lessons.
export function linkLessons(root) {
  const app = window.juntaExplorer?.app; // from the JupyterLab extension
  if (!app || !root.classList.contains("junta-fills") || root.querySelector(".junta-lessons")) return;
  const link = element(root, "a", "junta-lessons", "New to this? Open the lessons");
  link.href = new URL("start.ipynb", app.address);
  link.dataset.commandlinkerCommand = "docmanager:open";
  link.dataset.commandlinkerArgs = JSON.stringify({ path: app.path.replace(/[^/]*$/, "start.ipynb") });
}

export function watchShell(root, grid, signal) {
  root.closest(".jp-OutputArea-child")?.classList.add("junta-output");
  root.closest(".jp-Cell")?.classList.toggle("junta-cell", root.classList.contains("junta-fills"));
  root.spellcheck = false;
  const onKey = (event) => {
    // JupyterLab keeps its commands, such as Ctrl+S. A plain M would turn the cell into Markdown.
    if (event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter")) return;
    event.stopPropagation();
    if (event.key === "Escape") grid.enlarge();
    const name = /^[1-9]$/.test(event.key) && [...grid.views.keys()][event.key - 1];
    if (name && !event.altKey && !event.target.matches("input, select, textarea")) grid.enlarge(name);
  };
  // The control that was used last stays beside an enlarged panel.
  const onUse = (event) => {
    const control = event.target.closest(".junta-control");
    if (!control) return;
    root.querySelectorAll(".junta-used").forEach((other) => other !== control && other.classList.remove("junta-used"));
    control.classList.add("junta-used");
  };
  root.addEventListener("keydown", onKey, { signal });
  for (const type of ["focusin", "pointerdown"]) root.addEventListener(type, onUse, { signal });
}

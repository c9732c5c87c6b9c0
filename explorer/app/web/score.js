// The score as one large figure, and a gauge of where it and its bounds lie between 0 and 1.

import { clamp, element } from "./dom.js";
import { setText } from "./glossary.js";

const percent = (share) => `${100 * clamp(share, 0, 1)}%`;

export class ScoreView {
  constructor(parent) {
    this.box = Object.assign(element(parent, "div", "junta-score"), { hidden: true });
    const parts = ["figure", "measure", "gauge", "range"].map((part) => element(this.box, "div", `junta-${part}`));
    [this.figure, this.measure, this.gauge, this.range] = parts;
    [this.reached, this.between] = ["reached", "between"].map((part) => element(this.gauge, "div", `junta-${part}`));
  }

  // `score` comes from `Scene.score`. While a new run has none yet, the last one stays, faded.
  show(score, waiting) {
    this.box.classList.toggle("junta-stale", !score);
    this.box.hidden = !score && (this.box.hidden || !waiting);
    if (!score) return;
    const { name, value, figure, low, high, span, about } = score;
    this.figure.textContent = figure;
    this.figure.classList.toggle("junta-term", Boolean(about));
    this.figure.setAttribute("aria-description", about);
    setText(this.measure, name);
    setText(this.range, span);
    this.reached.style.width = percent(value);
    Object.assign(this.between.style, { left: percent(low), right: percent(1 - high) });
  }
}

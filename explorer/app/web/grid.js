// Shares the room among the panels. In a small window, the full app scrolls them.

import { clamp, element, holdHeights, releaseHeights, total } from "./dom.js";
import { PanelView } from "./panel.js";

const GAP = 8; // pixels, as in panels.css
const BEST_SHAPE = 1.1; // of a column: its width over its height
const TALLEST = 1.5; // a row's height, over the width of a column
const STEPS = /^(function|normals),gradients,spectrum,subspace,correlation$/;
const LEAST_FOR_STEPS = [68, 38]; // the grid's width and height, in units of the type size

// Panels in order, in rows of up to `capacity` columns. Each has a `least` width, and `columns`.
function packed(panels, capacity, width) {
  const rows = [[]];
  for (const panel of panels) {
    const joined = [...rows.at(-1), panel];
    const fits = total(joined.map(({ least }) => least + GAP)) - GAP <= width;
    if (joined.length === 1 || (fits && total(joined.map(({ columns }) => columns)) <= capacity)) rows.at(-1).push(panel);
    else rows.push([panel]);
  }
  return rows;
}

const columnWidth = (rows, width) => width / Math.max(...rows.map((row) => total(row.map(({ columns }) => columns))));

// The packing whose smallest panel is largest.
function bestRows(panels, width, height) {
  const capacities = Array.from({ length: total(panels.map(({ columns }) => columns)) }, (_, index) => index + 1);
  const size = (rows) => Math.min(columnWidth(rows, width) / BEST_SHAPE, height / rows.length);
  return capacities.map((capacity) => packed(panels, capacity, width)).reduce((best, rows) => (size(rows) > size(best) ? rows : best));
}

// Widths in proportion to the columns, as far as each panel's least width allows.
function widths(row, width) {
  const unit = width / total(row.map(({ columns }) => columns));
  const tight = row.filter(({ columns, least }) => columns * unit < least);
  if (!tight.length || tight.length === row.length) return row.map(({ columns }) => columns * unit);
  const rest = widths(row.filter((panel) => !tight.includes(panel)), width - total(tight.map(({ least }) => least)));
  return row.map((panel) => (tight.includes(panel) ? panel.least : rest.shift()));
}

export class Grid {
  constructor(parent, onGesture, onEnlarge) {
    Object.assign(this, { box: element(parent, "div", "junta-grid"), views: new Map(), onGesture, onEnlarge });
  }

  // Enlarge the panel of this name, or with none, show them all.
  enlarge(name) {
    const view = this.views.get(name) ?? this.views.get(this.enlarged);
    this.enlarged = this.views.has(name) && name !== this.enlarged ? name : undefined;
    this.onEnlarge(Boolean(this.enlarged));
    [...this.views].forEach(([name, view], index) => view.showEnlarged(name === this.enlarged, index + 1));
    view?.box.focus({ preventScroll: true });
  }

  // A panel that stays is kept, with its focus and any drag on it.
  keep(names, Plotly) {
    for (const [name, view] of this.views) {
      if (names.includes(name)) continue;
      if (name === this.enlarged) this.enlarge();
      Plotly.purge(view.plot.div);
      view.box.remove();
    }
    const create = (name) => new PanelView(name, this.onGesture, () => this.enlarge(name));
    this.views = new Map(names.map((name) => [name, this.views.get(name) ?? create(name)]));
    [...this.views].forEach(([name, view], index) => {
      view.showEnlarged(name === this.enlarged, index + 1);
      if (this.box.children[index] !== view.box) this.box.insertBefore(view.box, this.box.children[index] ?? null);
    });
  }

  // With `fills`, the rows share the grid's height. Otherwise the grid is as high as they need.
  arrange(views, size, fills) {
    const width = this.box.clientWidth - 1;
    const height = fills ? this.box.clientHeight - 1 : 0;
    const panels = views.map((view) => {
      const [least, tall] = view.needs(size, width);
      return { view, columns: view.columns, least, tall };
    });
    const texts = views.flatMap((view) => [view.head, view.notes]);
    // The method's five steps have places of their own, which panels.css gives them.
    const roomy = [width, height].every((length, side) => length >= LEAST_FOR_STEPS[side] * size);
    const steps = roomy && STEPS.test(views.map((view) => view.box.dataset.panel)) && views[1].columns === 1;
    this.box.classList.toggle("junta-steps", steps);
    const rows = bestRows(panels, width, height || 0.6 * width);
    const column = columnWidth(rows, width);
    const shared = Math.min((height + GAP) / rows.length - GAP, views.length > 1 ? TALLEST * column : Infinity);
    const rowHeight = Math.floor(fills ? shared : clamp(column / BEST_SHAPE, 0, 28 * size));
    const shares = rows.flatMap((row) => widths(row, width - GAP * (row.length - 1)));
    if (this.shares !== (this.shares = [steps, ...shares].join())) releaseHeights(texts);
    panels.forEach(({ view, tall }, index) => {
      Object.assign(view.box.style, { width: `${shares[index]}px`, minHeight: `${rowHeight}px` });
      view.plot.div.style.minHeight = `${tall}px`;
    });
    return steps ? texts.slice(0, 6) : texts; // the last two have their notes beside the plot
  }

  async draw(Plotly, { panels, lit }, fills) {
    this.keep(panels.map(([name]) => name), Plotly);
    const { color: ink, fontSize, fontFamily: family } = getComputedStyle(this.box);
    const look = { ink, size: parseFloat(fontSize), family };
    for (const [name, json, columns] of panels) {
      this.views.get(name).describe(json, columns, ink);
      this.views.get(name).box.classList.toggle("junta-lit", name === lit);
    }
    const views = this.enlarged ? [this.views.get(this.enlarged)] : [...this.views.values()];
    if (!views.length || !this.box.clientWidth) return;
    const texts = this.arrange(views, look.size, fills || Boolean(this.enlarged));
    // Measure once, before any drawing: each measurement after a change forces a slow layout.
    const sizes = views.map(({ plot }) => [plot.div.clientWidth, plot.div.clientHeight]);
    holdHeights(texts);
    if (lit && lit !== this.lit) this.views.get(lit)?.box.scrollIntoView({ block: "nearest" });
    this.lit = lit;
    await Promise.all(views.map((view, index) => view.draw(Plotly, look, sizes[index])));
  }
}

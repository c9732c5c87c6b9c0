// One panel: its title, tools, plot and key.

import { leastSize } from "./axes.js";
import { element, smallButton } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { Ink } from "./ink.js";
import { Plot, unpacked } from "./plot.js";

const INK = "#212121"; // as in plots/style.py; replaced by the theme's text colour
const GLYPHS = { square: "■", diamond: "◆", x: "✖", "circle-open": "○", "triangle-down": "▼" };
const DASHES = { solid: "━", dash: "╍╍", dot: "┅", dashdot: "╴·" };
const BORDER = 10; // pixels of a panel's width that its plot does not get

// A legend in the caption takes far less room than plotly's own.
function writeKey(caption, spec) {
  caption.replaceChildren();
  for (const trace of spec.traces.filter((trace) => trace.name && trace.showlegend)) {
    const item = element(caption, "span", "junta-key");
    const marker = trace.type === "bar" || trace.fill ? "■" : (GLYPHS[trace.marker?.symbol] ?? "●");
    const glyph = trace.mode === "lines" && !trace.fill ? DASHES[trace.line.dash] : marker;
    element(item, "span", "", `${glyph} `).style.color = trace.marker?.color ?? trace.line.color;
    const name = trace.name.replaceAll("&lt;", "<").replaceAll("&gt;", ">");
    item.append(name.replaceAll("&#36;", "$").replaceAll("&amp;", "&"));
  }
  element(caption, "span", "junta-note", spec.caption);
}

export class PanelView {
  constructor(name, onGesture, onEnlarge) {
    this.send = (gesture) => {
      if (this.spec.stroke) this.ink.follow(gesture, this.spec.stroke);
      onGesture({ panel: name, ...gesture });
    };
    this.box = Object.assign(document.createElement("figure"), { className: "junta-panel", tabIndex: 0 });
    this.box.dataset.panel = name;
    this.head = element(this.box, "div", "junta-head");
    this.enlarger = smallButton(this.head, "⤢", "", onEnlarge);
    this.enlarger.classList.add("junta-enlarger");
    this.title = element(this.head, "span", "junta-title");
    this.tools = element(this.head, "span", "junta-tools");
    this.plot = new Plot(element(this.box, "div", "junta-plot"));
    this.caption = element(this.box, "figcaption", "junta-caption");
    this.ink = new Ink(this.box, this.plot);
    this.buttons = new Map();
    watchGestures(this.box, this.plot, (kind) => Boolean(this.json) && this.spec.listens.includes(kind), this.send);
  }

  describe(json, columns, ink) {
    this.box.classList.toggle("junta-empty", !json);
    const inked = json?.replaceAll(`"${INK}"`, `"${ink}"`);
    if (inked && inked !== this.json) this.spec = JSON.parse(inked, unpacked);
    [this.json, this.columns] = [inked, this.spec?.columns ?? columns];
    if (!json) return;
    const { title, caption, traces, buttons: tools, listens } = this.spec;
    const words = JSON.stringify([title, caption, ink, tools, listens, traces.map((trace) => trace.name)]);
    if (words === this.words) return;
    this.words = words;
    this.title.textContent = title;
    this.box.setAttribute("aria-label", title);
    this.box.dataset.listens = listens.join(" ");
    this.showTools(tools);
    writeKey(this.caption, this.spec);
  }

  // A button that stays is kept, and so keeps the focus.
  showTools(tools) {
    const names = tools.map(([name]) => name);
    if (names.join() !== [...this.buttons.keys()].join()) {
      if (this.tools.contains(document.activeElement)) this.box.focus({ preventScroll: true });
      this.tools.replaceChildren();
      const press = (name) => () => this.send({ kind: "button", name, subplot: 0, path: [] });
      this.buttons = new Map(names.map((name) => [name, smallButton(this.tools, "", "", press(name))]));
    }
    for (const [name, label, hint, pressed] of tools) {
      Object.assign(this.buttons.get(name), { textContent: label, title: hint, ariaPressed: pressed });
    }
  }

  showEnlarged(enlarged, key) {
    const hint = enlarged ? "Show all panels (Esc)" : `Enlarge (${key})`;
    if (hint === this.enlarger.title) return;
    this.box.classList.toggle("junta-large", enlarged);
    Object.assign(this.enlarger, { textContent: enlarged ? "✕" : "⤢", title: hint, ariaLabel: hint });
  }

  // The least width of the panel, and the least height of its plot, in a grid that is `width` wide.
  needs(size, width) {
    const [wide, tall] = leastSize(this.spec?.layout ?? {}, size, width - BORDER);
    return [Math.min(wide + BORDER, width), tall];
  }

  async draw(Plotly, look, size) {
    const key = [this.json, look.ink, look.size, size].join();
    if (!this.json || !size[0] || !size[1] || key === this.drawn) return;
    this.drawn = key;
    await this.plot.draw(Plotly, this.spec, look, size);
    this.ink.wipe();
  }
}

// One panel: its title, tools, plot and key.

import { leastSize } from "./axes.js";
import { canTurn } from "./clouds.js";
import { element, smallButton } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { appendText, setText } from "./glossary.js";
import { Ink } from "./ink.js";
import { Plot, unpacked } from "./plot.js";
import { Turning } from "./turning.js";

const INK = "#212121"; // as in plots/style.py; replaced by the theme's text colour
const GLYPHS = { square: "■", diamond: "◆", x: "✖", "circle-open": "○", "line-ns-open": "│" };
const DASHES = { solid: "━", dash: "╍╍", dot: "┅", dashdot: "╴·" };
const BORDER = 18; // pixels of a panel's width that its plot does not get

// A legend in plain text takes far less room than plotly's own.
function writeKey(legend, traces) {
  legend.replaceChildren();
  for (const trace of traces) {
    const item = element(legend, "span", "junta-key");
    const marker = trace.type === "bar" || trace.fill ? "■" : (GLYPHS[trace.marker?.symbol] ?? "●");
    const glyph = trace.mode === "lines" && !trace.fill ? DASHES[trace.line.dash] : marker;
    element(item, "span", "", `${glyph} `).style.color = trace.marker?.color ?? trace.line.color;
    const name = trace.name.replaceAll("&lt;", "<").replaceAll("&gt;", ">");
    appendText(item, name.replaceAll("&#36;", "$").replaceAll("&amp;", "&"));
  }
}

export class PanelView {
  constructor(name, onGesture, onEnlarge) {
    this.send = (gesture, subplot) => {
      if (this.spec.stroke) this.ink.follow(gesture, subplot, this.spec.stroke);
      onGesture({ panel: name, ...gesture });
    };
    this.box = Object.assign(document.createElement("figure"), { className: "junta-panel", tabIndex: 0 });
    this.box.dataset.panel = name;
    this.head = element(this.box, "div", "junta-head");
    this.number = element(this.head, "span", "junta-number");
    this.title = element(this.head, "span", "junta-title");
    this.tools = element(this.head, "span", "junta-tools");
    this.enlarger = smallButton(this.head, "⤢", "", onEnlarge);
    this.enlarger.classList.add("junta-enlarger");
    this.plot = new Plot(element(this.box, "div", "junta-plot"));
    this.notes = element(this.box, "div", "junta-notes");
    this.caption = element(this.notes, "div", "junta-caption");
    this.legend = element(this.notes, "div", "junta-legend");
    this.ink = new Ink(this.box, this.plot);
    this.buttons = new Map();
    this.written = {};
    watchGestures(this.box, this.plot, (kind) => Boolean(this.json) && this.spec.listens.includes(kind), this.send);
  }

  describe(json, columns, ink) {
    this.box.classList.toggle("junta-empty", !json);
    const inked = json?.replaceAll(`"${INK}"`, `"${ink}"`);
    if (inked && inked !== this.json) this.spec = JSON.parse(inked, unpacked);
    [this.json, this.columns] = [inked, this.spec?.columns ?? columns];
    if (!json) return;
    const { title, caption, traces, buttons: tools, listens } = this.spec;
    const keyed = traces.filter((trace) => trace.name && trace.showlegend);
    this.rewrite("title", title, () => this.showTitle(title));
    this.rewrite("turning", traces.some(canTurn), () => this.showTurning(traces.some(canTurn)));
    this.rewrite("caption", caption, () => setText(this.caption, caption));
    this.rewrite("tools", [tools, listens], () => this.showTools(tools, listens));
    this.rewrite("legend", keyed.map(({ name, marker, line }) => [name, marker?.color, line?.color]), () => writeKey(this.legend, keyed));
  }

  // Writing text costs a layout, so each part is written only when its content is new.
  rewrite(part, content, write) {
    if (this.written[part] !== (this.written[part] = JSON.stringify(content))) write();
  }

  showTurning(shown) {
    if (shown) this.turning ??= new Turning(this.notes, this.plot);
    this.turning?.show(shown);
  }

  showTitle(title) {
    const [, number = "", words] = title.match(/^(?:(\d)\. )?(.*)$/s);
    [this.box.ariaLabel, this.number.textContent] = [title, number];
    setText(this.title, words);
  }

  // A button that stays is kept, and so keeps the focus.
  showTools(tools, listens) {
    this.box.dataset.listens = listens.join(" ");
    const names = tools.map(([name]) => name);
    if (names.join() !== [...this.buttons.keys()].join()) {
      if (this.tools.contains(document.activeElement)) this.box.focus({ preventScroll: true });
      this.tools.replaceChildren();
      const press = (name) => () => this.send({ kind: "button", name, path: [] });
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

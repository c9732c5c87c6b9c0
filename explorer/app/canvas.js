// Draws the snapshots that canvas.py sends. Words go in by textContent, so they never become markup.

const INK = "#212121"; // as in plots/style.py; replaced by the theme's text colour
const GLYPHS = { square: "■", diamond: "◆", x: "✖", "circle-open": "○" };
const DASHES = { solid: "━", dash: "╍╍", dot: "┅", dashdot: "╴·" };

function element(parent, tag, className = "", text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.className = className;
  child.textContent = text;
  return child;
}

// plotly.js comes from the kernel, once for the whole page. Any explorer's reply serves all.
function loadPlotly(model) {
  const shared = (window.juntaExplorer ??= {});
  shared.loading ??= new Promise((resolve) => (shared.resolve = resolve));
  if (!shared.source) model.send({ type: "plotly" });
  return shared.loading;
}

async function receivePlotly(bytes) {
  const shared = window.juntaExplorer;
  if (!shared || shared.source) return;
  shared.source = URL.createObjectURL(new Blob([bytes], { type: "text/javascript" }));
  const others = window.Plotly;
  await import(shared.source);
  shared.resolve(window.Plotly);
  window.Plotly = others ?? window.Plotly;
}

function download(bytes) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes], { type: "text/html" }));
  link.download = "junta-explorer.html";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function themed(layout, look) {
  const grid = { gridcolor: "rgba(138,138,138,0.2)", zerolinecolor: "rgba(138,138,138,0.6)" };
  const font = { size: look.size };
  for (const holder of [layout, layout.scene ?? {}]) {
    for (const [name, axis] of Object.entries(holder)) {
      if (!/^[xyz]axis/.test(name)) continue;
      holder[name] = { fixedrange: true, ...grid, ...axis, title: { ...axis.title, font } };
    }
  }
  const top = layout.xaxis?.side === "top" ? 2 * look.size : 5;
  const margin = { l: 4 * look.size, r: 10, t: top, b: 3.3 * look.size };
  return {
    ...layout,
    showlegend: false,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    margin: { autoexpand: Boolean(layout.yaxis?.automargin), ...(layout.scene ? { l: 0, r: 0, t: 0, b: 0 } : margin) },
    font: { ...font, color: look.ink, family: look.family },
    dragmode: layout.scene ? "turntable" : false,
  };
}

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
  element(caption, "span", "junta-note", spec.note);
}

// A row holds three columns, or two wide panels, and its panels share its twelve tracks.
function twelfths(widths) {
  const sum = (row) => row.reduce((total, width) => total + width, 0);
  const rows = [[]];
  for (const width of widths) {
    const row = rows.at(-1);
    if (sum(row) + width <= 3 || (row.join() === "2" && width === 2)) row.push(width);
    else rows.push([width]);
  }
  return rows.flatMap((row) => row.map((width) => (12 * width) / sum(row)));
}

class Cell {
  constructor(name) {
    this.box = document.createElement("figure");
    this.box.className = "junta-panel";
    this.box.dataset.panel = name;
    this.title = element(this.box, "div", "junta-title");
    this.plot = element(this.box, "div", "junta-plot");
    this.caption = element(this.box, "figcaption", "junta-caption");
  }

  describe(json, ink) {
    this.box.classList.toggle("junta-empty", !json);
    this.json = json?.replaceAll(`"${INK}"`, `"${ink}"`);
    if (!json) return;
    this.spec = JSON.parse(this.json);
    const { title, note, traces } = this.spec;
    const words = JSON.stringify([title, note, ink, traces.map((trace) => trace.name)]);
    if (words === this.words) return;
    this.words = words;
    this.title.textContent = title;
    this.box.setAttribute("aria-label", title);
    writeKey(this.caption, this.spec);
  }

  async draw(Plotly, look, [width, height]) {
    const key = [this.json, look.ink, width, height].join();
    if (!this.json || !width || !height || key === this.drawn) return;
    this.drawn = key;
    const layout = { ...themed(this.spec.layout, look), width, height };
    const traces = this.spec.traces.filter((trace) => trace.x?.[0] !== null); // not the key's own
    await Plotly.react(this.plot, traces, layout, { displayModeBar: false });
  }
}

function initialize({ model }) {
  model.on("msg:custom", (message, buffers) => {
    if (message.type === "plotly") receivePlotly(buffers[0]);
    if (message.type === "download") download(buffers[0]);
    if (message.type === "copy") navigator.clipboard?.writeText(message.text).catch(() => {});
  });
}

function render({ model, el }) {
  el.classList.add("junta-canvas", "tex2jax_ignore", "mathjax_ignore");
  const words = element(el, "div", "junta-words");
  words.setAttribute("role", "status");
  const bar = element(el, "progress", "junta-progress");
  bar.setAttribute("aria-label", "Share of the budget spent");
  const grid = element(el, "div", "junta-grid");
  const cells = new Map();
  const view = Math.random().toString(36);
  let Plotly, drawing, stale;

  function writeWords(snapshot) {
    words.replaceChildren();
    if (snapshot.error) element(words, "div", "junta-error", `⚠ ${snapshot.error}`);
    (snapshot.words ?? ["Starting…"]).forEach((line, index) =>
      element(words, "div", index ? "junta-facts" : "junta-headline", line),
    );
  }

  function arrange(names) {
    if (names.join() === [...cells.keys()].join()) return;
    for (const cell of cells.values()) Plotly.purge(cell.plot);
    cells.clear();
    for (const name of names) cells.set(name, new Cell(name));
    grid.replaceChildren(...[...cells.values()].map((cell) => cell.box));
  }

  async function drawSnapshot(snapshot) {
    writeWords(snapshot);
    if (!Plotly || !snapshot.panels) return;
    arrange(snapshot.panels.map(([name]) => name));
    const { color: ink, fontSize, fontFamily: family } = getComputedStyle(grid);
    const look = { ink, size: parseFloat(fontSize), family };
    const all = [...cells.values()];
    snapshot.panels.forEach(([name, json], index) => {
      all[index].describe(json, ink);
      all[index].box.classList.toggle("junta-lit", name === snapshot.lit);
    });
    const spans = twelfths(snapshot.panels.map(([, , columns], index) => all[index].spec?.columns ?? columns));
    all.forEach((cell, index) => (cell.box.style.gridColumn = `span ${spans[index]}`));
    // Measure once, before any drawing: each measurement after a change forces a slow layout.
    const sizes = all.map((cell) => [cell.plot.clientWidth, cell.plot.clientHeight]);
    await Promise.all(all.map((cell, index) => cell.draw(Plotly, look, sizes[index])));
    Object.assign(el.dataset, { snapshot: snapshot.id, run: snapshot.run, done: snapshot.done });
    model.send({ type: "drawn", id: snapshot.id });
  }

  // Requests that come during a draw collapse into one more draw, of the newest snapshot.
  async function draw() {
    stale = true;
    if (drawing) return;
    drawing = true;
    try {
      while (stale) {
        stale = false;
        await drawSnapshot(model.get("snapshot"));
      }
    } finally {
      drawing = false;
    }
  }

  const showProgress = () => (bar.value = model.get("progress"));
  const report = (visible) => model.send({ type: "seen", view, visible });
  const observers = [
    new ResizeObserver(() => requestAnimationFrame(draw)),
    new IntersectionObserver((entries) => report(entries.at(-1).isIntersecting)),
    new MutationObserver(() => [0, 500].forEach((delay) => setTimeout(draw, delay))),
  ];
  observers[0].observe(grid);
  observers[1].observe(el);
  observers[2].observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  model.on("change:snapshot", draw);
  model.on("change:progress", showProgress);
  showProgress();
  draw();
  loadPlotly(model).then((loaded) => {
    Plotly = loaded;
    draw();
  });

  return () => {
    observers.forEach((observer) => observer.disconnect());
    model.off("change:snapshot", draw);
    model.off("change:progress", showProgress);
    for (const cell of cells.values()) Plotly?.purge(cell.plot);
    report(false);
  };
}

export default { initialize, render };

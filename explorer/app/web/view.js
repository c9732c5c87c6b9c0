// The widget's entry point: it draws the snapshots that canvas.py sends, and reports back.

import { element, holdHeights, releaseHeights, spareLines } from "./dom.js";
import { Outbox } from "./gestures.js";
import { markTerms, setText, watchTerms } from "./glossary.js";
import { Grid } from "./grid.js";
import { watchKernel } from "./kernel.js";
import { Memory } from "./memory.js";
import { Offers } from "./offers.js";
import { loadPlotly, receivePlotly } from "./plotly.js";
import { ScoreView } from "./score.js";
import { Notice } from "./sharing.js";
import { fitWindow, linkLessons, scrollerOf, watchShell } from "./shell.js";
import { showTiles } from "./tiles.js";

class CanvasView {
  constructor(el, channel) {
    Object.assign(this, { el, channel, asked: 0, id: Math.random().toString(36), life: new AbortController() });
    el.classList.add("junta-canvas", "tex2jax_ignore", "mathjax_ignore");
    const answer = element(el, "div", "junta-answer");
    this.score = new ScoreView(answer);
    this.words = element(answer, "div", "junta-words");
    this.words.setAttribute("role", "status");
    this.offers = new Offers(el, channel);
    this.bar = element(el, "progress", "junta-progress");
    this.bar.setAttribute("aria-label", "Share of the budget spent");
    this.outbox = new Outbox(channel);
    this.grid = new Grid(el, (gesture) => this.outbox.add(gesture), (enlarged) => this.showEnlarged(enlarged));
    this.notice = new Notice(el);
    this.memory = new Memory(el, channel);

    this.sizes = new ResizeObserver(() => requestAnimationFrame(() => this.resize()));
    const sight = new IntersectionObserver((entries) => this.report(entries.at(-1).isIntersecting));
    const theme = new MutationObserver(() => [0, 500].forEach((delay) => setTimeout(() => this.draw(), delay)));
    this.observers = [this.sizes, sight, theme];
    this.sizes.observe(this.grid.box);
    sight.observe(el);
    theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
    channel.on("change:snapshot", () => this.draw(), this);
    channel.on("change:progress", () => (this.bar.value = channel.get("progress")), this);
    channel.on("msg:custom", (message, buffers) => this.receive(message, buffers[0]), this);
    watchKernel(channel, (loss) => this.showLoss(loss), this.life.signal);
    this.bar.value = channel.get("progress");
    this.draw();
    loadPlotly(channel).then((Plotly) => {
      this.Plotly = Plotly;
      this.draw();
    });
  }

  // The app around the canvas can be found only once the canvas is in the page.
  attach() {
    if (this.root || !this.el.isConnected) return;
    this.root = this.el.closest(".junta");
    if (!this.root) return;
    const { signal } = this.life;
    watchShell(this.root, this.grid, signal);
    watchTerms(this.root, this.el, signal);
    this.root.addEventListener("keydown", (event) => event.key === "Escape" && this.notice.hide(), { signal });
    // Every page with this explorer hears the kernel's reply to a button. The one that asked acts.
    this.root.addEventListener("click", (event) => (this.asked += event.target.matches(".junta-shares")), { signal });
    addEventListener("resize", () => this.resize(), { signal });
    if (scrollerOf(this.root)) this.sizes.observe(scrollerOf(this.root));
  }

  resize() {
    this.attach();
    if (!this.root?.clientWidth) return;
    if (this.width !== this.el.clientWidth) releaseHeights([this.words]);
    fitWindow(this.root);
    this.width = this.el.clientWidth;
    this.draw();
  }

  showEnlarged(enlarged) {
    this.root.classList.toggle("junta-enlarged", enlarged);
    if (enlarged) this.root.scrollIntoView({ block: "nearest" });
    requestAnimationFrame(() => this.draw());
  }

  showLoss(loss) {
    this.loss = loss;
    this.root?.classList.toggle("junta-lost", Boolean(loss));
    this.notice.hide();
    this.write(this.channel.get("snapshot"));
  }

  report(visible) {
    if (!this.channel.comm_live) return;
    if (visible) this.memory.recall();
    this.channel.send({ type: "seen", view: this.id, visible });
  }

  receive(message, bytes) {
    if (message.type === "plotly") receivePlotly(bytes);
    else if (message.type === "heard") this.outbox.flush();
    else if (this.asked > 0) {
      this.asked -= 1;
      this.notice.share(message, bytes);
    }
  }

  write({ words = ["Starting…"], status, score, ...snapshot }) {
    const error = this.loss || snapshot.error;
    if (error !== this.error) releaseHeights([this.words]);
    this.error = error;
    this.score.show(score, !error);
    const facts = (line) => (line === score?.about ? "junta-facts junta-details" : "junta-facts");
    const lines = words.map((line, index) => [index ? facts(line) : "junta-headline", line]);
    const shown = [["junta-error", error && `⚠ ${error}`], ...lines, ["junta-status", status]].filter(([, line]) => line);
    while (this.words.children.length > shown.length) this.words.lastChild.remove();
    shown.forEach(([className, line], index) => {
      setText(Object.assign(this.words.children[index] ?? element(this.words, "div"), { className }), line);
    });
  }

  async drawSnapshot(snapshot) {
    this.write(snapshot);
    this.offers.show(snapshot);
    if (this.root) showTiles(this.root, this.channel.get("thumbnails"));
    if (!this.Plotly || !snapshot.panels) return;
    if (snapshot.done && spareLines(this.words) > 1.5) releaseHeights([this.words]);
    if (this.el.dataset.run !== String(snapshot.run)) this.notice.hide();
    this.memory.keep(snapshot);
    await this.grid.draw(this.Plotly, snapshot, this.root?.classList.contains("junta-fills"));
    if (this.root) [markTerms, linkLessons].forEach((finish) => finish(this.root));
    if (!snapshot.status) holdHeights([this.words]);
    Object.assign(this.el.dataset, { snapshot: snapshot.id, run: snapshot.run, done: snapshot.done });
    if (this.channel.comm_live) this.channel.send({ type: "drawn", id: snapshot.id });
  }

  // Requests that come during a draw collapse into one more draw, of the newest snapshot.
  async draw() {
    this.stale = true;
    if (this.drawing) return;
    this.drawing = true;
    try {
      while (this.stale && !this.life.signal.aborted) {
        this.stale = false;
        await this.drawSnapshot(this.channel.get("snapshot"));
      }
    } finally {
      this.drawing = false;
    }
  }

  close() {
    this.life.abort();
    this.observers.forEach((observer) => observer.disconnect());
    this.channel.off(null, null, this);
    if (this.Plotly) this.grid.keep([], this.Plotly);
    this.report(false);
  }
}

async function render({ model, el }) {
  const view = new CanvasView(el, await model.widget_manager.get_model(model.get("canvas_id")));
  return () => view.close();
}

export default { render };

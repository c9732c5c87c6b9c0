// One plotly plot. Most of plotly's time goes on axes, so where they stay, only the data is redrawn.

import { fittedLayout } from "./axes.js";
import { drawClouds, isCloud } from "./clouds.js";
import { isPicture, pictureOf } from "./pictures.js";

const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
const XLINK = "http://www.w3.org/1999/xlink";
const BASE_SIZE = 12; // pixels
const isList = (value) => Array.isArray(value) || ArrayBuffer.isView(value);

// A JSON reviver for the arrays that canvas.py packs.
export function unpacked(key, value) {
  if (!value?.bdata) return value;
  const text = atob(value.bdata);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const numbers = new Float32Array(bytes.buffer);
  const [rows, columns] = value.shape;
  if (!columns) return numbers;
  return Array.from({ length: rows }, (_, row) => numbers.subarray(row * columns, (row + 1) * columns));
}

const contentOf = (trace) => JSON.stringify(trace, (key, value) => (isList(value) ? Array.from(value) : value));

// A trace without its data: two of the same form differ only in what `animate` redraws.
const formOf = (trace) => JSON.stringify(trace, (key, value) => (isList(value) ? [] : key === "name" ? "" : value));

// The traces in the places of drawn ones of the same form, with the other places empty. Or null.
function slotted(traces, forms) {
  let next = 0;
  const wanted = traces.map(formOf);
  const slots = forms.map((form) => (form === wanted[next] ? traces[next++] : JSON.parse(form)));
  return next === traces.length ? slots : null;
}

// plotly never shows a label again once it has been empty, so an empty one is a space.
const labelled = (trace) => (isList(trace.text) ? { ...trace, text: trace.text.map((text) => text || " ") } : trace);

// `animate` skips an empty trace and leaves its old marks up. One that holds a gap erases them.
const erasing = (trace) => (trace.x?.length === 0 ? { ...trace, x: [null], y: [null] } : trace);

// Marks are sized for the smallest type, and grow with it.
function scaled(trace, { size }) {
  const parts = ["marker", "textfont"].filter((part) => typeof trace[part]?.size === "number");
  const grown = parts.map((part) => [part, { ...trace[part], size: (trace[part].size * size) / BASE_SIZE }]);
  return { ...trace, ...Object.fromEntries(grown) };
}

export class Plot {
  constructor(div) {
    Object.assign(this, { div, turned: 1 });
  }

  async draw(Plotly, spec, look, size) {
    const shown = spec.traces.filter((trace) => trace.x?.[0] !== null); // not the key's own
    this.heatmaps = shown.filter((trace) => isPicture(trace, spec.layout));
    this.clouds = shown.filter(isCloud).map((trace) => scaled(trace, look));
    const ours = (trace) => this.heatmaps.includes(trace) || isCloud(trace);
    const blank = ({ xaxis, yaxis }) => ({ type: "scatter", x: [], y: [], xaxis, yaxis }); // keeps its subplot
    const traces = shown.map((trace) => (ours(trace) ? blank(trace) : scaled(labelled(trace), look)));
    const pictures = this.heatmaps.map(pictureOf);
    const layout = fittedLayout(spec.layout, look, size);
    const backdrop = JSON.stringify([layout, pictures.map((picture) => ({ ...picture, source: "" }))]);
    const ranged = Object.keys(layout).every((name) => !/^[xy]axis/.test(name) || layout[name].range);
    const quick = backdrop === this.backdrop && ranged && traces.every((trace) => trace.type === "scatter");
    const slots = quick && slotted(traces, this.forms);
    if (slots) return this.update(Plotly, slots, pictures);
    [this.backdrop, this.forms, this.contents] = [backdrop, traces.map(formOf), traces.map(contentOf)];
    const images = [...pictures, ...(layout.images ?? [])];
    await Plotly.react(this.div, traces, { ...layout, images }, { displayModeBar: false });
    this.hang(pictures);
  }

  // Of plotly's traces, only those that have changed are redrawn.
  async update(Plotly, traces, pictures) {
    pictures.forEach(({ source }, index) => (this.div.layout.images[index].source = source));
    this.hang(pictures);
    const drawn = this.contents;
    this.contents = traces.map(contentOf);
    const changed = [...traces.keys()].filter((index) => this.contents[index] !== drawn[index]);
    if (!changed.length) return;
    const sent = [...changed]; // `animate` wipes a subplot that gets no trace, so each gets one
    for (const [index, { xaxis }] of traces.entries()) {
      if (!sent.some((other) => traces[other].xaxis === xaxis)) sent.push(index);
    }
    await Plotly.animate(this.div, { data: sent.map((index) => erasing(traces[index])), traces: sent }, AT_ONCE);
  }

  // Shows the pictures and clouds. `animate` leaves images alone, and a relayout would double its time.
  hang(pictures) {
    for (const image of this.div.querySelectorAll(".imagelayer image")) {
      const index = image.__data__._index; // in layout.images
      const source = pictures[index]?.source ?? image.href.baseVal;
      if (source !== image.href.baseVal) image.setAttributeNS(XLINK, "href", source);
      image.style.imageRendering = this.heatmaps[index]?.zsmooth ? "auto" : "pixelated";
    }
    this.turn(this.turned);
  }

  // The witness belongs to the found plane, so it fades as the points turn away.
  turn(share) {
    if (share !== this.turned) this.div.style.setProperty("--junta-found", share ** 6);
    this.turned = share;
    const subplot = this.div._fullLayout?._plots?.xy;
    if (subplot?.plot) drawClouds(subplot, this.clouds, share);
  }

  // Each subplot's pair of axes as drawn, which convert between pixels and data.
  get axes() {
    const drawn = Object.values(this.div._fullLayout?._plots ?? {}).filter((subplot) => subplot.xaxis);
    return drawn.map(({ xaxis, yaxis }) => [xaxis, yaxis]).sort(([a], [b]) => a._id.slice(1) - b._id.slice(1));
  }
}

// A panel's plotly layout, in the page's theme and at the size that it gets.

import { clamp } from "./dom.js";

const LEAST_AREA = 122; // pixels, each way, of a plot area
const CHARACTER = 0.64; // a digit's width, in units of the type size
const LETTER = 0.52; // the same, on average, in words
const HALF_BROAD = 0.5; // the same, for half of a broad letter such as m
const OVERHANG = 1; // the same, for how far a label may reach past the end of its axis
const GRID = { gridcolor: "rgba(138,138,138,0.2)", zerolinecolor: "rgba(138,138,138,0.6)" };

// "", "2", "3"…: what plotly appends to the names of each subplot's axes.
export const subplotSuffixes = (layout) =>
  Object.keys(layout)
    .flatMap((name) => name.match(/^xaxis(\d*)$/)?.[1] ?? [])
    .sort((a, b) => a - b);

const decimalsOf = (range) => clamp(-Math.floor(Math.log10(Math.abs(range[1] - range[0]) / 5)), 0, 4);

// A text's width in digits. An entity is one, and the broadest letters count as two.
const digitsIn = (text) => String(text).replace(/&#?\w+;/g, "x").replace(/[mwMW\u2e80-\uffff]/g, "xx").length;

// How many digits wide the longest label on an axis may be.
function labelLength({ ticktext, range = [0, 1], type }) {
  if (ticktext) return Math.max(...ticktext.map(digitsIn));
  if (type === "log") return 4;
  const decimals = decimalsOf(range);
  return Math.max(4, decimals + 2 + (Math.min(...range) < 0 && decimals > 2));
}

// A square picture of a plane. Each axis has its name between its two ticks, to save a line.
const isPlane = ({ xaxis, yaxis }) => Boolean(yaxis?.scaleanchor && xaxis.range && xaxis.side !== "top");

function nameBetweenTicks(layout, suffix, length, size) {
  const places = { x: { x: 0.5, y: 0, yanchor: "top" }, y: { x: 0, y: 0.5, xanchor: "right", textangle: -90 } };
  for (const [letter, place] of Object.entries(places)) {
    const axis = layout[`${letter}axis${suffix}`];
    const [text, tick] = [axis.title.text, Number(((2 / 3) * axis.range[1]).toPrecision(1))];
    const clear = (length * tick) / axis.range[1] > (text.length * LETTER + 2) * size && String(tick).length < 2;
    Object.assign(axis, { title: {}, tickvals: [-tick, tick], showticklabels: clear && Boolean(text) });
    const where = { xref: `x${suffix} domain`, yref: `y${suffix} domain`, ...place };
    if (text) (layout.annotations ??= []).push({ text, showarrow: false, ...where });
  }
}

function margins({ scene, xaxis = {}, yaxis = {} }, size) {
  if (scene) return { l: 0, r: 0, t: 0, b: 0 };
  if (isPlane({ xaxis, yaxis })) return { l: Math.ceil(1.6 * size), r: 2, t: 2, b: Math.ceil(1.6 * size) };
  const labels = yaxis.showticklabels === false ? 0 : labelLength(yaxis) * CHARACTER;
  const left = labels + (yaxis.title?.text ? 1.7 : 0.8);
  const top = xaxis.side === "top";
  return { l: Math.ceil(left * size), r: size, t: top ? 2 * size : 5, b: Math.ceil((top ? 0.5 : 2.9) * size) };
}

const lettersOf = (text) => text.match(/&#?\w+;|./gu) ?? [];

// The layout, with y labels that have lost enough of their middles to leave a plot area.
function withRoomToPlot(original, size, width) {
  const layout = { ...original };
  const room = (width - LEAST_AREA - 2 * size) / (CHARACTER * size);
  const cut = (label) => {
    const letters = lettersOf(String(label));
    for (let half = letters.length >> 1; half > 0 && digitsIn(label) > room; half--)
      label = [...letters.slice(0, half), "…", ...letters.slice(-half)].join("");
    return label;
  };
  for (const [name, axis] of Object.entries(layout))
    if (name.startsWith("yaxis") && axis.ticktext) layout[name] = { ...axis, ticktext: axis.ticktext.map(cut) };
  return layout;
}

// How subplots that stand side by side share `width`. Too many for one row go on to the next.
function subplotRows(layout, size, width) {
  const margin = margins(layout, size);
  const suffixes = subplotSuffixes(layout);
  const inRow = layout.xaxis2?.domain && !layout.yaxis?.domain;
  const count = inRow ? suffixes.length : 1;
  const gap = !inRow ? 0 : layout.yaxis2?.title?.text ? margin.l + size : 1.5 * size;
  const inner = width - margin.l - margin.r;
  const rows = Math.ceil(count / clamp(Math.floor((inner + gap) / (LEAST_AREA + gap)), 1, count));
  return { margin, suffixes: inRow ? suffixes : [], count, gap, inner, rows, across: Math.ceil(count / rows) };
}

// The least width and height of a plot that may be up to `width` wide.
export function leastSize(original, size, width) {
  const layout = withRoomToPlot(original, size, width);
  const { margin, gap, rows, across } = subplotRows(layout, size, width);
  const labels = (layout.yaxis?.ticktext?.length ?? 0) * 1.2 * size;
  return [
    margin.l + margin.r + across * (LEAST_AREA + gap) - gap,
    rows * (margin.t + margin.b + Math.max(LEAST_AREA, labels)),
  ];
}

// Drop ticks until their labels have room.
function thinned(axis, length, size) {
  const widest = (labels) => (Math.max(...labels.map((label) => label.length)) * CHARACTER + 0.3) * size;
  if (axis.nticks && axis.range && axis.type !== "log") {
    const ends = axis.range.map((end) => (Math.abs(end) < 1e4 ? end.toFixed(decimalsOf(axis.range)) : "100k"));
    return { ...axis, nticks: clamp(Math.floor(length / widest(ends)), 1, axis.nticks) };
  }
  if (!axis.tickvals?.length) return axis;
  const places = Array.from(axis.tickvals, axis.type === "log" ? Math.log10 : Number);
  const [low, high] = axis.range ?? [places[0] - 0.5, places.at(-1) + 0.5];
  const pixel = Math.abs(high - low) / length;
  const room = widest(Array.from(axis.ticktext ?? axis.tickvals, String)) * pixel;
  const inside = (place) => Math.min(place - low, high - place) >= room / 2 - OVERHANG * size * pixel;
  const roomy = [];
  for (const place of axis.ticktext ? places.filter(inside) : places)
    if (roomy.every((other) => Math.abs(place - other) >= room)) roomy.push(place);
  const kept = (list) => list && Array.from(list).filter((_, index) => roomy.includes(places[index]));
  return { ...axis, tickvals: kept(axis.tickvals), ticktext: kept(axis.ticktext) };
}

// Cut an axis's title short, where it would run into its neighbours.
function shortened(title = "", length, size) {
  const letters = lettersOf(title);
  let room = Math.floor((length + size) / (LETTER * size));
  while (room > 1 && digitsIn(letters.slice(0, room).join("")) * HALF_BROAD * size > length + size) room--;
  return letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : title;
}

export function fittedLayout(original, look, [width, height]) {
  const layout = withRoomToPlot(structuredClone(original), look.size, width);
  const { margin, suffixes, gap, inner, rows, across } = subplotRows(layout, look.size, width);
  const length = (inner + gap) / across - gap;
  const [pitch, tall] = [height / rows, height - margin.t - margin.b];
  suffixes.forEach((suffix, index) => {
    const [left, top] = [(index % across) * (length + gap), Math.floor(index / across) * pitch];
    const share = (pixels, whole) => clamp(pixels / whole, 0, 1);
    layout[`xaxis${suffix}`].domain = [share(left, inner), share(left + length, inner)];
    const yaxis = (layout[`yaxis${suffix}`] ??= {});
    yaxis.domain = [share(height - top - pitch, tall), share(tall - top, tall)];
    if (!left) yaxis.showticklabels = layout.yaxis.showticklabels;
  });
  const font = { size: look.size - 1 };
  const plain = { fixedrange: true, tickangle: 0, ...GRID };
  for (const holder of [layout, layout.scene ?? {}]) {
    for (const [name, axis] of Object.entries(holder)) {
      if (!/^[xyz]axis/.test(name)) continue;
      const square = layout[name.replace("x", "y")]?.scaleanchor;
      const drawn = square ? Math.min(length, pitch - margin.t - margin.b) : length;
      const ticked = name[0] === "x" ? thinned(axis, drawn, look.size) : axis;
      const text = shortened(axis.title?.text, name[0] === "x" ? length : pitch - margin.b - 2 * look.size, look.size);
      holder[name] = { ...plain, ...ticked, automargin: false, title: { ...axis.title, text, font } };
    }
  }
  const side = Math.min(length, pitch - margin.t - margin.b);
  if (isPlane(layout)) subplotSuffixes(layout).forEach((suffix) => nameBetweenTicks(layout, suffix, side, look.size));
  return {
    ...layout,
    width,
    height,
    showlegend: false,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    margin: { autoexpand: false, ...margin },
    font: { ...font, color: look.ink, family: look.family },
    dragmode: layout.scene ? "turntable" : false,
  };
}

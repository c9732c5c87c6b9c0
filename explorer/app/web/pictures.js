// Heatmaps as images, which plotly can swap without drawing the axes again.

import { clamp } from "./dom.js";

const SHADES = 255;
const palettes = new Map();

// The colours of a scale, as RGBA words.
function palette(colorscale) {
  const key = JSON.stringify(colorscale);
  if (!palettes.has(key)) {
    const pen = new OffscreenCanvas(SHADES, 1).getContext("2d", { willReadFrequently: true });
    const gradient = pen.createLinearGradient(0.5, 0, SHADES - 0.5, 0);
    colorscale.forEach(([place, colour]) => gradient.addColorStop(place, colour));
    pen.fillStyle = gradient;
    pen.fillRect(0, 0, SHADES, 1);
    palettes.set(key, new Uint32Array(pen.getImageData(0, 0, SHADES, 1).data.buffer));
  }
  return palettes.get(key);
}

const spacing = (ticks) => (ticks.at(-1) - ticks[0]) / (ticks.length - 1);
const even = (ticks) =>
  ticks?.length > 1 && ticks.every((tick, index) => Math.abs((tick - ticks[0]) / spacing(ticks) - index) < 0.01);

// Whether a trace is a heatmap on an even grid, with colours and axes that do not depend on it.
export function isPicture(trace, layout) {
  const axes = [trace.xaxis ?? "x", trace.yaxis ?? "y"].map((id) => layout[`${id[0]}axis${id.slice(1)}`]);
  const fixed = axes.every((axis) => axis?.range?.[0] < axis?.range?.[1] && axis.type !== "log");
  const coloured = Array.isArray(trace.colorscale) && trace.zmin < trace.zmax && trace.showscale === false;
  return trace.type === "heatmap" && fixed && coloured && even(trace.x) && even(trace.y);
}

// The entry of `layout.images` that looks like the heatmap.
export function pictureOf({ x, y, z, zmin, zmax, colorscale, opacity, xaxis = "x", yaxis = "y" }) {
  const colours = palette(colorscale);
  const pixels = new ImageData(x.length, y.length);
  const words = new Uint32Array(pixels.data.buffer);
  z.forEach((row, up) =>
    row.forEach((value, across) => {
      const shade = Math.round(clamp((value - zmin) / (zmax - zmin), 0, 1) * (SHADES - 1));
      words[(y.length - 1 - up) * x.length + across] = colours[shade] ?? 0;
    }),
  );
  const canvas = Object.assign(document.createElement("canvas"), { width: x.length, height: y.length });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(pixels, 0, 0);
  const [dx, dy] = [spacing(x), spacing(y)];
  const place = { x: x[0] - dx / 2, y: y.at(-1) + dy / 2, sizex: dx * x.length, sizey: dy * y.length };
  return { source: canvas.toDataURL(), xref: xaxis, yref: yaxis, ...place, opacity, sizing: "stretch", layer: "below" };
}

// The heatmap's value at a point, for a tooltip.
export function valueAt({ x, y, z }, [across, up]) {
  return z[Math.round((up - y[0]) / spacing(y))]?.[Math.round((across - x[0]) / spacing(x))];
}

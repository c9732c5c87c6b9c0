// A cloud of like points as one path. plotly styles an element for each point, which is slow.

const SVG = "http://www.w3.org/2000/svg";
// Each mark is a stroke with round ends: its path from the centre, and its width.
const MARKS = {
  circle: (size) => ["h0", size],
  x: (size, arm = size / 2.6) => [`m${-arm},${-arm}l${2 * arm},${2 * arm}m0,${-2 * arm}l${-2 * arm},${2 * arm}`, size / 3],
};

export const isCloud = (trace) => trace.meta === "cloud" && trace.type === "scatter";

// A cloud's `customdata` are the same points on a random plane. With one column, only x turns.
export const canTurn = (trace) => isCloud(trace) && Boolean(trace.customdata);

// Replaces the clouds of a drawn subplot. They lie under its other traces. `turned` is the share
// of the way from the random plane to the found one.
export function drawClouds({ plot, xaxis, yaxis }, clouds, turned) {
  const [found, random] = [Math.sin, Math.cos].map((part) => part((turned * Math.PI) / 2));
  const mixed = (here, there) => (there === undefined ? here : found * here + random * there);
  const layer = plot.node();
  layer.querySelectorAll(".junta-cloud").forEach((path) => path.remove());
  const paths = clouds.map(({ x, y, customdata, marker, opacity }) => {
    const [mark, width] = MARKS[marker.symbol](marker.size);
    const marks = Array.from(x, (across, index) => {
      const there = customdata?.[index];
      return `M${xaxis.l2p(mixed(across, there?.[0]))},${yaxis.l2p(mixed(y[index], there?.[1]))}${mark}`;
    });
    const path = document.createElementNS(SVG, "path");
    path.classList.add("junta-cloud");
    path.setAttribute("d", marks.join(""));
    Object.assign(path.style, { stroke: marker.color, strokeWidth: width, strokeLinecap: "round", opacity });
    return path;
  });
  layer.prepend(...paths);
}

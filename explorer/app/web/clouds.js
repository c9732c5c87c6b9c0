// A cloud of like points as one path. plotly styles an element for each point, which is slow.

const SVG = "http://www.w3.org/2000/svg";
// Each mark is a stroke with round ends: its path from the centre, and its width.
const MARKS = {
  circle: (size) => ["h0", size],
  x: (size, arm = size / 2.6) => [`m${-arm},${-arm}l${2 * arm},${2 * arm}m0,${-2 * arm}l${-2 * arm},${2 * arm}`, size / 3],
};

export const isCloud = (trace) => trace.meta === "cloud" && trace.type === "scatter";

// Replaces the clouds of a drawn subplot. They lie under its other traces.
export function drawClouds({ plot, xaxis, yaxis }, clouds) {
  const layer = plot.node();
  layer.querySelectorAll(".junta-cloud").forEach((path) => path.remove());
  const paths = clouds.map(({ x, y, marker, opacity }) => {
    const [mark, width] = MARKS[marker.symbol](marker.size);
    const marks = Array.from(x, (across, index) => `M${xaxis.l2p(across)},${yaxis.l2p(y[index])}${mark}`);
    const path = document.createElementNS(SVG, "path");
    path.classList.add("junta-cloud");
    path.setAttribute("d", marks.join(""));
    Object.assign(path.style, { stroke: marker.color, strokeWidth: width, strokeLinecap: "round", opacity });
    return path;
  });
  layer.prepend(...paths);
}

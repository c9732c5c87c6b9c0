// Pointer and keyboard input on a plot, as the gestures of app/tools/base.py, in data coordinates.

import { clamp, element } from "./dom.js";
import { valueAt } from "./pictures.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STRIDE = 1 / 24; // of a plot area, for one press of an arrow
const WOBBLE = 5; // pixels that a click may move
const UNHEARD = 2000; // milliseconds after which a message counts as heard

// One message is in flight. Meanwhile a drag's moves join into one path, and only the last hover counts.
export class Outbox {
  constructor(channel) {
    Object.assign(this, { channel, waiting: [], timer: null });
  }

  add(gesture) {
    const last = this.waiting.at(-1);
    const same = last?.kind === gesture.kind && last.panel === gesture.panel;
    if (same && gesture.kind === "move") last.path.push(...gesture.path);
    else if (same && gesture.kind === "hover") Object.assign(last, gesture);
    else this.waiting.push(gesture);
    if (!this.timer) this.flush();
  }

  flush() {
    clearTimeout(this.timer);
    this.timer = this.waiting.length ? setTimeout(() => this.flush(), UNHEARD) : null;
    if (this.timer) this.channel.send({ type: "gestures", gestures: this.waiting.splice(0) });
  }
}

// A spot is a subplot's number, and shares of its width and of its height from the top left.
function spotOf(plot, event, held) {
  const box = plot.div.getBoundingClientRect();
  const spots = plot.axes.map(([x, y], subplot) => ({
    subplot,
    across: (event.clientX - box.left - x._offset) / x._length,
    down: (event.clientY - box.top - y._offset) / y._length,
  }));
  const inside = ({ across, down }) => Math.min(across, down) >= 0 && Math.max(across, down) <= 1;
  return held ? spots[held.subplot] : spots.find(inside);
}

function dataAt(plot, { subplot, across, down }) {
  const [x, y] = plot.axes[subplot];
  return [x.p2d(clamp(across, 0, 1) * x._length), y.p2d(clamp(down, 0, 1) * y._length)];
}

function showValue(plot, spot) {
  const heatmap = spot && plot.heatmaps.find((trace) => (trace.xaxis ?? "x") === plot.axes[spot.subplot][0]._id);
  plot.div.title = (heatmap && valueAt(heatmap, dataAt(plot, spot))?.toFixed(2)) ?? "";
}

function watchPointer(plot, listens, report) {
  let press, hovering;
  const leave = () => {
    if (hovering) report("leave");
    hovering = false;
  };
  plot.div.addEventListener("pointerdown", (event) => {
    const spot = spotOf(plot, event);
    if (!spot || event.button || !event.isPrimary || !(listens("drag") || listens("click"))) return;
    press = { ...spot, x: event.clientX, y: event.clientY };
    event.preventDefault(); // or plotly covers the page for a drag of its own
    plot.div.setPointerCapture(event.pointerId);
    plot.div.closest(".junta-panel").focus({ preventScroll: true, focusVisible: false });
    if (listens("drag")) report("down", spot);
  });
  plot.div.addEventListener("pointermove", (event) => {
    if (!event.isPrimary) return;
    const spot = spotOf(plot, event, press);
    showValue(plot, spot);
    if (press) press.moved ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > WOBBLE;
    if (press && listens("drag")) report("move", spot);
    else if (spot && listens("hover")) {
      hovering = true;
      report("hover", spot);
    } else leave();
  });
  for (const type of ["pointerup", "pointercancel"]) {
    plot.div.addEventListener(type, (event) => {
      if (!press || !event.isPrimary) return;
      const lifted = type === "pointerup";
      if (listens("drag")) report("up", lifted ? spotOf(plot, event, press) : undefined);
      if (listens("click") && lifted && !press.moved) report("click", press);
      press = undefined;
    });
  }
  plot.div.addEventListener("pointerleave", leave);
}

// The arrows move a crosshair. Enter or Space clicks there, and Shift with an arrow drags.
function watchKeys(box, plot, listens, report) {
  const crosshair = element(box, "div", "junta-crosshair");
  let spot = { subplot: 0, across: 0.5, down: 0.5 };
  let dragging = false;
  const lift = () => {
    if (dragging) report("up", spot);
    dragging = false;
  };

  function step([right, lower]) {
    const across = spot.across + right * STRIDE;
    const beside = !dragging && Math.abs(across - 0.5) > 0.5 + STRIDE / 2 && plot.axes[spot.subplot + right];
    const down = clamp(spot.down + lower * STRIDE, 0, 1);
    spot = beside
      ? { subplot: spot.subplot + right, across: right > 0 ? 0 : 1, down }
      : { ...spot, across: clamp(across, 0, 1), down };
  }

  function point(event) {
    if (!plot.axes[spot.subplot]) spot.subplot = 0;
    if (event.key in ARROWS) {
      if (event.shiftKey && listens("drag") && !dragging) report("down", spot);
      dragging = event.shiftKey && listens("drag");
      step(ARROWS[event.key]);
      if (dragging || listens("hover")) report(dragging ? "move" : "hover", spot);
    } else {
      if (listens("drag")) ["down", "up"].forEach((kind) => report(kind, spot));
      if (listens("click")) report("click", spot);
    }
    const [x, y] = plot.axes[spot.subplot];
    crosshair.style.left = `${plot.div.offsetLeft + x._offset + spot.across * x._length}px`;
    crosshair.style.top = `${plot.div.offsetTop + y._offset + spot.down * y._length}px`;
    crosshair.style.display = "block";
  }

  box.addEventListener("keydown", (event) => {
    if (event.altKey || !plot.axes.length) return;
    const command = event.ctrlKey || event.metaKey;
    const arrow = event.key in ARROWS;
    const pointing = arrow ? !listens("arrows") : [" ", "Enter"].includes(event.key) && !event.shiftKey;
    const typed = command ? /^[zy]$/i.test(event.key) : /^([a-z]|Delete|Backspace)$/i.test(event.key);
    if (event.target !== box && !typed) return; // a button or a slider in the panel keeps its keys
    if (pointing && !command && ["click", "drag", "hover"].some(listens)) point(event);
    else if (arrow ? listens("arrows") : typed && listens("keys")) {
      report("key", undefined, `${command ? "Ctrl+" : ""}${event.key}`);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });
  box.addEventListener("keyup", (event) => event.key === "Shift" && lift());
  box.addEventListener("blur", () => {
    lift();
    if (crosshair.style.display && listens("hover")) report("leave");
    crosshair.style.display = "";
  });
}

// `listens(kind)` says what the panel wants now, and `send` takes each gesture and its subplot.
export function watchGestures(box, plot, listens, send) {
  const report = (kind, spot, name = "") =>
    send({ kind, name, path: spot ? [dataAt(plot, spot)] : [] }, spot?.subplot ?? 0);
  watchPointer(plot, listens, report);
  watchKeys(box, plot, listens, report);
}

// A stroke that follows a drag at once, until the kernel's own picture of it arrives.

import { element } from "./dom.js";

const LINGER = 1000; // milliseconds that a finished stroke stays, if no picture follows

export class Ink {
  constructor(box, plot) {
    Object.assign(this, { plot, canvas: element(box, "canvas", "junta-ink") });
    this.wipe();
  }

  follow({ kind, path }, subplot, [colour, width]) {
    if (kind === "down") this.begin(this.plot.axes[subplot], colour, width);
    if (kind === "up") {
      this.pen = undefined;
      this.timer = setTimeout(() => this.wipe(), LINGER);
    }
    if (!this.pen || !path.length) return;
    const [x, y] = this.plot.axes[subplot];
    this.pen.lineTo(x.d2p(path[0][0]), y.d2p(path[0][1]));
    this.pen.lineTo(x.d2p(path[0][0]), y.d2p(path[0][1]) + 0.01); // or a single point leaves no mark
    this.pen.stroke();
  }

  begin([x, y], colour, width) {
    clearTimeout(this.timer);
    const { offsetLeft, offsetTop } = this.plot.div;
    Object.assign(this.canvas, { width: x._length, height: y._length, hidden: false });
    Object.assign(this.canvas.style, { left: `${offsetLeft + x._offset}px`, top: `${offsetTop + y._offset}px` });
    const lineWidth = Math.abs(x.d2p(width) - x.d2p(0));
    this.pen = Object.assign(this.canvas.getContext("2d"), { strokeStyle: colour, lineWidth, lineCap: "round", lineJoin: "round" });
  }

  wipe() {
    if (!this.pen) this.canvas.hidden = true;
  }
}

// Turns a plot's points from a random plane to the found one. No frame of it needs the kernel.

import { element, smallButton } from "./dom.js";

const SWING = 1800; // milliseconds, from one plane to the other
const NOTCHES = 100; // of the slider

export class Turning {
  constructor(parent, plot) {
    Object.assign(this, { plot, box: element(parent, "div", "junta-turning") });
    this.button = smallButton(this.box, "", "Turn the view of the points to this plane", () => this.swing());
    const slider = { type: "range", max: NOTCHES, step: 2, ariaLabel: "Turn from a random plane to the found plane" };
    this.slider = Object.assign(element(this.box, "input"), slider);
    this.slider.oninput = () => this.turn(this.slider.value / NOTCHES);
    ["random", "found"].forEach((end) => element(this.box, "span", "", end));
    this.turn(1);
  }

  // `share` runs from 0, at the random plane, to 1.
  turn(share) {
    cancelAnimationFrame(this.frame);
    this.slider.value = share * NOTCHES;
    this.button.textContent = share > 0.5 ? "↺ Random plane" : "↻ Found plane";
    this.plot.turn(share);
  }

  swing() {
    const [from, start] = [this.plot.turned, performance.now()];
    const to = from > 0.5 ? 0 : 1;
    const time = matchMedia("(prefers-reduced-motion)").matches ? 0 : SWING * Math.abs(to - from);
    const step = () => {
      const done = time ? Math.min((performance.now() - start) / time, 1) : 1;
      this.turn(from + ((to - from) * (1 - Math.cos(Math.PI * done))) / 2);
      if (done < 1) this.frame = requestAnimationFrame(step);
    };
    step();
  }

  show(shown) {
    this.box.hidden = !shown;
    if (!shown && this.plot.turned < 1) this.turn(1);
  }
}

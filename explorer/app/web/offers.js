// Buttons that appear under the words only when they are of use.

import { element, smallButton } from "./dom.js";

const OFFERS = {
  skip: ["Skip", "Go on without the rows that raise this error"],
  runs: ["Download the runs", "Every run that has an answer, as a CSV file"],
  reset: ["Reset the settings", "These are the settings that you left. Go back to those in the cell's code"],
};

export class Offers {
  constructor(parent, channel) {
    Object.assign(this, { channel, box: element(parent, "div", "junta-offers"), shown: "" });
  }

  show({ offers = [] }) {
    if (offers.join() === this.shown) return;
    this.shown = offers.join();
    this.box.replaceChildren();
    for (const name of offers) {
      const button = smallButton(this.box, ...OFFERS[name], () => this.channel.send({ type: "press", name }));
      button.classList.toggle("junta-shares", name === "runs");
    }
  }
}

// The test functions as pictures to pick from. They work the Function menu, which holds the choice.

import { element } from "./dom.js";
import { pictureOf } from "./pictures.js";
import { unpacked } from "./plot.js";

const titleOf = (option) => option.text.replaceAll("\u00a0", " ");

function addTiles(row, thumbnails) {
  const group = Object.assign(element(row, "div", "junta-tiles"), { role: "radiogroup", ariaLabel: "Test functions" });
  const name = Math.random().toString(36);
  for (const [title, heatmap] of JSON.parse(thumbnails, unpacked)) {
    const tile = Object.assign(element(group, "input", "junta-tile"), { type: "radio", name, title, ariaLabel: title });
    tile.style.backgroundImage = `url(${pictureOf(heatmap).source})`;
    tile.onchange = () => {
      const menu = row.querySelector("select");
      menu.selectedIndex = [...menu.options].findIndex((option) => titleOf(option) === title);
      menu.dispatchEvent(new Event("change", { bubbles: true }));
    };
  }
}

export function showTiles(root, thumbnails) {
  const row = root.querySelector(".junta-function");
  const chosen = row?.querySelector("select")?.selectedOptions[0];
  if (!chosen || !thumbnails) return;
  if (!row.querySelector(".junta-tiles")) addTiles(row, thumbnails);
  for (const tile of row.querySelectorAll(".junta-tile")) tile.checked = tile.title === titleOf(chosen);
}

// Keeps an explorer's settings where a reload or a restart finds them: in the address under Voilà,
// and elsewhere with the notebook, through the JupyterLab extension.

import { inVoila } from "./sharing.js";

const LOOKS = ["theme", "template", "voila-theme", "voila-template"]; // Voilà's keys, which a reload keeps

export class Memory {
  constructor(el, channel) {
    Object.assign(this, { el, channel, settings: "" });
  }

  get store() {
    return window.juntaExplorer?.storeOf?.(this.el);
  }

  // Before the explorer starts work, tell it of the link that opened the page and of what was saved.
  recall() {
    const { store } = this;
    if (store) this.channel.send({ type: "recall", link: store.takeLink(), saved: store.read() });
  }

  keep({ link, origin, settings = "" }) {
    if (link && inVoila()) followInAddress(link);
    if (settings !== this.settings) this.store?.write(origin, settings);
    this.settings = settings;
  }
}

function followInAddress(query) {
  const kept = [...new URLSearchParams(location.search)].filter(([key]) => LOOKS.includes(key));
  const search = kept.length ? `${query}&${new URLSearchParams(kept)}` : query;
  if (search !== location.search) history.replaceState(history.state, "", search);
}

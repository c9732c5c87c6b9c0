// The browser's half of sharing: addresses, the clipboard and downloads. Each act says how it went.

import { element, smallButton } from "./dom.js";

const LECTURE = "http://localhost:8866/";
const LOCAL = /^(localhost|.*\.localhost|127\..*|0\.0\.0\.0|\[::1?\])$/;
const NEWS_TIME = 8000; // milliseconds that good news covers the headline, unless the user is at it

export const inVoila = () => "voila" in document.body.dataset || Boolean(document.querySelector("#rendered_cells"));

// The whole address of a run, and a word on who can open it. It is built up, so it holds no token.
function addressOf({ query, binder }) {
  const app = window.juntaExplorer.app; // from the JupyterLab extension
  if (binder) {
    const path = `lab/tree/${app?.path ?? "notebooks/explorer.ipynb"}${query}`;
    return [`${binder}?${new URLSearchParams({ urlpath: path })}`, "It starts a new Binder server."];
  }
  const page = inVoila() ? location.origin + location.pathname : app?.shared;
  if (!page) return [LECTURE + query, "It is local: it opens on a machine that runs junta-explorer --app."];
  if (LOCAL.test(new URL(page).hostname)) return [page + query, "This address is local: it opens only on this machine."];
  return [page + query, inVoila() ? "" : app.audience];
}

export class Notice {
  constructor(parent) {
    this.box = element(parent, "div", "junta-notice");
    this.box.setAttribute("role", "status");
  }

  hide() {
    clearTimeout(this.timer);
    if (this.box.contains(document.activeElement)) this.asker?.focus();
    this.box.replaceChildren();
  }

  say(line, text) {
    this.hide();
    this.asker = document.activeElement;
    smallButton(this.box, "✕", "Close (Esc)", () => this.hide()).classList.add("junta-enlarger");
    element(this.box, "div", "", line);
    if (!text) return;
    const field = element(this.box, "textarea", "", text);
    return Object.assign(field, { readOnly: true, ariaLabel: "The text to copy", rows: Math.max(3, text.split("\n").length) });
  }

  fade() {
    this.timer = setTimeout(() => (this.box.matches(":hover, :focus-within") ? this.fade() : this.hide()), NEWS_TIME);
  }

  async copy(text, remark = "") {
    try {
      await navigator.clipboard.writeText(text);
      this.say(`Copied. ${remark}`, text);
      this.fade();
    } catch {
      const field = this.say(`The browser refused the clipboard, so press Ctrl+C or ⌘C. ${remark}`, text);
      field.focus();
      field.select();
    }
  }

  download(name, bytes) {
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    this.say(`Sent to your downloads as ${name}.`);
    this.fade();
  }

  share(message, bytes) {
    if (message.type === "copy") this.copy(message.text);
    if (message.type === "link") this.copy(...addressOf(message));
    if (message.type === "download") this.download(message.name, bytes);
  }
}

// Without a kernel the controls still move, and nothing follows. So the app says when it has none.

import { inVoila } from "./sharing.js";

// `onChange` gets a sentence for the user, which is empty while the kernel is there.
export function watchKernel(channel, onChange, signal) {
  const { kernel } = channel.widget_manager; // JupyterLab and Voilà show theirs; others may not
  const remedy = inVoila() ? "Reload the page to get this run back." : "Run its cell again.";
  const check = () => {
    if (kernel?.isDisposed || !channel.comm_live) onChange(`This explorer has lost its kernel. ${remedy}`);
    else onChange((kernel?.connectionStatus ?? "connected") === "connected" ? "" : "Waiting for the kernel to answer…");
  };
  const sources = [kernel?.connectionStatusChanged, kernel?.disposed];
  sources.forEach((source) => source?.connect(check));
  channel.on("comm_live_update", check);
  signal.addEventListener("abort", () => {
    sources.forEach((source) => source?.disconnect(check));
    channel.off("comm_live_update", check);
  });
}

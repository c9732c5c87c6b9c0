// plotly.js comes from the kernel, once for the whole page. Any explorer's reply serves all.

export function loadPlotly(channel) {
  const shared = (window.juntaExplorer ??= {});
  shared.loading ??= new Promise((resolve) => (shared.resolve = resolve));
  if (!shared.source) channel.send({ type: "plotly" });
  return shared.loading;
}

export async function receivePlotly(bytes) {
  const shared = window.juntaExplorer;
  if (shared.source) return;
  shared.source = URL.createObjectURL(new Blob([bytes], { type: "text/javascript" }));
  const others = window.Plotly;
  await import(shared.source);
  shared.resolve(window.Plotly);
  window.Plotly = others ?? window.Plotly;
}

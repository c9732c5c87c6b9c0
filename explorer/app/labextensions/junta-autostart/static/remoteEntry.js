// A JupyterLab extension for the junta-explorer command and Binder. It runs the cell that shows
// the app, and no other code: a cell that someone has edited is left alone.
(() => {
  const CELL = "import explorer\n\nexplorer.Explorer()";
  const seen = new WeakSet();

  async function start(app) {
    const panel = app.shell.currentWidget;
    if (!panel?.context?.path.endsWith("explorer.ipynb") || !panel.sessionContext || seen.has(panel)) return;
    seen.add(panel);
    await Promise.all([panel.context.ready, panel.sessionContext.ready]);
    const cell = panel.content.widgets[0]?.model;
    const kernel = panel.sessionContext.session?.kernel?.id;
    // After a reload, a saved output still belongs to the running kernel.
    const live = cell?.outputs?.length && localStorage.getItem("junta-autostart") === kernel;
    if (live || cell?.sharedModel.getSource() !== CELL || app.shell.currentWidget !== panel) return;
    localStorage.setItem("junta-autostart", kernel);
    panel.content.activeCellIndex = 0;
    await app.commands.execute("notebook:run-cell");
  }

  const plugin = {
    id: "junta-autostart:plugin",
    autoStart: true,
    activate(app) {
      app.restored.then(() => {
        app.shell.currentChanged?.connect(() => start(app));
        start(app);
      });
    },
  };

  // The interface of a prebuilt extension, written out because there is nothing to build.
  (window._JUPYTERLAB ??= {})["junta-autostart"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();

// A JupyterLab extension for the junta-explorer command and Binder. It wakes explorers whose kernel
// has gone, and opens links. Unasked, it runs only the shipped cells that app/waking.py picks.
(() => {
  const APP = "explorer.ipynb";
  const PLACES = [APP, `notebooks/${APP}`]; // under the command, and on Binder
  const VIEW = "application/vnd.jupyter.widget-view+json";
  const FAILED = ".jp-OutputArea-output.jupyter-widgets"; // ipywidgets marks a view that it cannot restore so
  const JUPYTERS_KEYS = ["token", "reset", "clone", "file-browser-path", "redirects"];
  // In a window under this many pixels, the file browser makes way for the app, or for any explorer.
  const NARROW = { app: 1500, any: 900 };
  const LOOK_EVERY = 2000; // milliseconds

  // JupyterLab soon rewrites the address, so read it now.
  const query = new URLSearchParams(location.search);
  JUPYTERS_KEYS.forEach((key) => query.delete(key));
  const namesApp = location.pathname.endsWith(`/${APP}`);
  let link = query.size ? `?${query}` : undefined;

  const isApp = (panel) => panel.context.path.split("/").at(-1) === APP;
  const codeCells = (panel) => panel.content.widgets.filter((cell) => cell.model.type === "code");
  const source = (cell) => cell.model.sharedModel.getSource();
  const explorerCells = (panel) => codeCells(panel).filter((cell) => source(cell).includes("Explorer("));
  const isNotebook = (panel) => panel?.sessionContext && panel.content?.widgets;
  const isLost = ({ outputArea: { node } }) => !node.querySelector(".junta") && node.querySelector(FAILED);

  // The cells that should show an explorer, and have none that both the kernel and the page know.
  async function sleepers(panel, kernel) {
    const explorers = explorerCells(panel);
    if (!explorers.length) return [];
    const { comms } = (await kernel.requestCommInfo({ target_name: "jupyter.widget" })).content;
    return explorers.filter((cell) => {
      const { model } = cell;
      const views = model.outputs.toJSON().flatMap((output) => output.data?.[VIEW]?.model_id ?? []);
      if (model.executionState === "running") return false;
      return views.length ? isLost(cell) || !views.some((id) => id in comms) : isApp(panel) && !model.outputs.length;
    });
  }

  async function askForPlan(kernel, cells, asleep) {
    const request = JSON.stringify({ sources: cells.map(source), asleep: asleep.map((cell) => cells.indexOf(cell)) });
    const code = `__import__("importlib").import_module("explorer.app.waking").plan(${JSON.stringify(request)})`;
    const future = kernel.requestExecute({ code, store_history: false, stop_on_error: false });
    let answer = "";
    future.onIOPub = ({ content }) => (answer += content.name === "stdout" ? content.text : "");
    await future.done;
    const { run, left } = JSON.parse(answer || '{"run": [], "left": []}'); // the kernel may lack the package
    return { run: run.map((index) => cells[index]), left: left.map((index) => cells[index]) };
  }

  async function run(panel, cells, sources = cells.map(source)) {
    for (const [index, cell] of cells.entries()) {
      if (source(cell) !== sources[index]) return; // someone has typed in it since
      await cell.constructor.execute(cell, panel.sessionContext);
    }
  }

  function offer(panel, sleeper) {
    const notice = document.createElement("div");
    notice.className = "junta-asleep";
    notice.style.cssText = "margin: 6px 0 6px 72px; font: var(--jp-ui-font-size1) var(--jp-ui-font-family)";
    const button = notice.appendChild(document.createElement("button"));
    button.className = "jp-mod-styled jp-mod-accept";
    button.textContent = "Wake it";
    notice.append(" This explorer is asleep, and needs code that you wrote or changed. Waking runs every cell down to here.");
    const withdraw = () => notice.remove();
    button.onclick = () => {
      const cells = codeCells(panel);
      run(panel, cells.slice(0, cells.indexOf(sleeper) + 1));
    };
    sleeper.model.outputs.changed.connect(withdraw);
    sleeper.ready.then(() => {
      sleeper.node.querySelector(".junta-asleep")?.remove();
      sleeper.node.append(notice);
    });
  }

  async function wake(panel) {
    const kernel = panel.sessionContext.session?.kernel;
    if (!kernel) return;
    await kernel.info;
    const asleep = await sleepers(panel, kernel);
    if (!asleep.length) return;
    const cells = codeCells(panel);
    const planned = new Map(cells.map((cell) => [cell, source(cell)]));
    const plan = await askForPlan(kernel, cells, asleep);
    if (!(await sleepers(panel, kernel)).length) return; // as after "Restart and Run All"
    plan.left.forEach((cell) => offer(panel, cell));
    await run(panel, plan.run, plan.run.map((cell) => planned.get(cell)));
  }

  async function watch(panel) {
    await Promise.all([panel.context.ready, panel.sessionContext.ready]);
    if (isApp(panel)) deliverLink(panel);
    let waking = Promise.resolve();
    const wakeInTurn = () => (waking = waking.then(() => wake(panel)).catch(console.warn));
    let restarting = false; // a kernel keeps its id across a restart
    panel.sessionContext.statusChanged.connect((_, status) => {
      if (status.endsWith("restarting")) restarting = true;
      else if (restarting && status === "idle") {
        restarting = false;
        wakeInTurn();
      }
    });
    panel.sessionContext.kernelChanged.connect(wakeInTurn);
    // A page can fail to restore a live explorer, and no signal says so. Each gets one more try.
    const retried = new WeakSet();
    const timer = setInterval(() => {
      const lost = explorerCells(panel).filter((cell) => !retried.has(cell) && isLost(cell));
      lost.forEach((cell) => retried.add(cell));
      if (lost.length) wakeInTurn();
    }, LOOK_EVERY);
    panel.disposed.connect(() => clearInterval(timer));
    wakeInTurn();
  }

  // A link goes to a new explorer, since another tab may be showing the one that was saved.
  function deliverLink(panel) {
    if (!link) return;
    explorerCells(panel)[0]?.model.outputs.clear();
    panel.node.dataset.juntaLink = link;
    link = undefined;
  }

  async function activate(app) {
    await app.restored;
    const watched = new WeakSet();
    const makeWay = () => {
      const panel = app.shell.currentWidget;
      if (!isNotebook(panel) || !explorerCells(panel).length) return;
      if (innerWidth < NARROW[isApp(panel) ? "app" : "any"]) app.shell.collapseLeft?.();
    };
    for (const width of Object.values(NARROW)) matchMedia(`(width < ${width}px)`).addEventListener("change", makeWay);
    const visit = () => {
      const panel = app.shell.currentWidget;
      if (!isNotebook(panel) || watched.has(panel)) return;
      watched.add(panel);
      panel.context.ready.then(makeWay);
      watch(panel);
    };
    app.shell.currentChanged?.connect(visit);
    visit();
    const { contents, serverSettings } = app.serviceManager;
    for (const path of PLACES) {
      if (!(await contents.get(path, { content: false }).catch(() => null))) continue;
      const address = new URL(`lab/tree/${path}`, serverSettings.baseUrl).href;
      (window.juntaExplorer ??= {}).app = { path, address }; // for Copy link, and the link to the lessons
      if (link && !namesApp && query.has("function")) app.commands.execute("docmanager:open", { path });
      return;
    }
  }

  const plugin = { id: "junta-autostart:plugin", autoStart: true, activate: (app) => void activate(app).catch(console.warn) };

  // The interface of a prebuilt extension, written out because there is nothing to build.
  (window._JUPYTERLAB ??= {})["junta-autostart"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();

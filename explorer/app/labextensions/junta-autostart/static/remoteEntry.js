// A JupyterLab extension. It wakes explorers whose kernel has gone, saves their settings, and opens
// links. Unasked, it runs only the shipped cells that app/waking.py picks.
(() => {
  const CONFIG = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
  const STATIC = "litePluginSettings" in CONFIG; // the static site, whose kernels end with the page
  const APP = "explorer.ipynb";
  const FOLDERS = ["", "notebooks/", "junta-notebooks/"]; // under the command, on Binder, and on a hub
  const SAVED = { key: "junta-explorer", version: 1 }; // in a cell's metadata
  const VIEW = "application/vnd.jupyter.widget-view+json";
  const FAILED = ".jp-OutputArea-output.jupyter-widgets"; // ipywidgets marks a view that it cannot restore so
  const JUPYTERS_KEYS = ["token", "reset", "clone", "file-browser-path", "redirects", "path", "mode"];
  // In a window under this many pixels, the file browser makes way for the app, or for any explorer.
  const NARROW = { app: 1500, any: 900 };
  const LOOK_EVERY = 2000; // milliseconds

  // JupyterLab soon rewrites the address, so read it now.
  const query = new URLSearchParams(location.search);
  JUPYTERS_KEYS.forEach((key) => query.delete(key));
  const named = new URLSearchParams(location.search).get("path") ?? location.pathname;
  const namesApp = named.split("/").at(-1) === APP;
  let link = query.has("function") || (namesApp && query.size) ? `?${query}` : "";
  const panels = new Map(); // each open notebook, and the link that waits for its explorer

  const isApp = (panel) => panel.context.path.split("/").at(-1) === APP;
  const codeCells = (panel) => panel.content.widgets.filter((cell) => cell.model.type === "code");
  const source = (cell) => cell.model.sharedModel.getSource();
  const explorerCells = (panel) => codeCells(panel).filter((cell) => /\bExplorer\(/.test(source(cell)));
  const isNotebook = (panel) => panel?.sessionContext && panel.content?.widgets;
  const isLost = ({ outputArea: { node } }) => !node.querySelector(".junta") && node.querySelector(FAILED);

  // The cells that should show an explorer, and have none that both the kernel and the page know.
  async function sleepers(panel, kernel) {
    const explorers = explorerCells(panel);
    if (!explorers.length) return [];
    // The static site's kernel never answers this request.
    const comms = STATIC || (await kernel.requestCommInfo({ target_name: "jupyter.widget" })).content.comms;
    const isLive = (id) => (STATIC ? kernel.hasComm(id) : id in comms);
    return explorers.filter((cell) => {
      const { model } = cell;
      const views = model.outputs.toJSON().flatMap((output) => output.data?.[VIEW]?.model_id ?? []);
      if (model.executionState === "running") return false;
      return views.length ? isLost(cell) || !views.some(isLive) : isApp(panel) && !model.outputs.length;
    });
  }

  // What the code prints. It leaves no name behind, and no mark in the notebook.
  async function printed(kernel, lines) {
    const code = `exec(${JSON.stringify(lines.join("\n"))}, {})`;
    const future = kernel.requestExecute({ code, store_history: false, stop_on_error: false });
    let answer = "";
    future.onIOPub = ({ content }) => (answer += content.name === "stdout" ? content.text : "");
    await future.done;
    return answer;
  }

  // An import may run a Python file that lies beside the notebook. So where there is one, the user
  // is asked first, unless the folder is the one that they gave to the junta-explorer command.
  async function askForPlan(kernel, cells, asleep) {
    const request = { sources: cells.map(source), asleep: asleep.map((cell) => cells.indexOf(cell)) };
    const answer = await printed(kernel, [
      "import os, pkgutil",
      "if os.getenv('JUNTA_OWN_FOLDER') or not (any(pkgutil.iter_modules(['.'])) or os.path.exists('explorer')):",
      "    from explorer.app.waking import plan",
      `    plan(${JSON.stringify(JSON.stringify(request))})`,
      `else: print('{"run": [], "left": [${request.asleep}]}')`,
    ]);
    const { run, left } = JSON.parse(answer || '{"run": [], "left": []}'); // the kernel may lack the package
    return { run: run.map((index) => cells[index]), left: left.map((index) => cells[index]) };
  }

  async function run(panel, cells, sources = cells.map(source)) {
    for (const [index, cell] of cells.entries()) {
      if (source(cell) !== sources[index]) return; // someone has typed in it since
      await cell.constructor.execute(cell, panel.sessionContext);
    }
  }

  // A line under a cell, until its output changes.
  function note(cell, ...content) {
    const notice = document.createElement("div");
    notice.className = "junta-asleep";
    notice.style.cssText = "margin: 6px 0 6px 72px; font: var(--jp-ui-font-size1) var(--jp-ui-font-family)";
    notice.append(...content);
    cell.model.outputs.changed.connect(() => cell.model.outputs.length && notice.remove());
    const outputs = cell.model.outputs.get(0);
    cell.ready.then(() => {
      cell.node.querySelector(".junta-asleep")?.remove();
      if (cell.model.outputs.get(0) === outputs) cell.node.append(notice);
    });
  }

  function offer(panel, sleeper) {
    const button = document.createElement("button");
    button.className = "jp-mod-styled jp-mod-accept";
    button.textContent = "Wake it";
    button.onclick = () => {
      const cells = codeCells(panel);
      button.parentElement.remove();
      run(panel, cells.slice(0, cells.indexOf(sleeper) + 1));
    };
    note(sleeper, button, " This explorer is asleep, and may run code that did not come with the course. Waking runs every cell down to here.");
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
    await panel.context.ready;
    if (isApp(panel)) deliverLink(panel);
    const awaited = explorerCells(panel).filter((cell) => STATIC && (isApp(panel) || cell.model.outputs.length));
    awaited.forEach((cell) => note(cell, "Python is starting in your browser. On a first visit, that can take a minute."));
    await panel.sessionContext.ready;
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
    panel.disposed.connect(() => panels.delete(panel) && clearInterval(timer));
    wakeInTurn();
  }

  // A link goes to a new explorer, since another tab may be showing the one that was saved.
  function deliverLink(panel) {
    if (!link) return;
    explorerCells(panel)[0]?.model.outputs.clear();
    panels.set(panel, link);
    link = "";
  }

  // Once its settings are saved, a link leaves the address. Otherwise a reload would go back to it.
  function leaveAddress() {
    const address = new URL(location);
    for (const key of query.keys()) address.searchParams.delete(key);
    history.replaceState(history.state, "", address);
  }

  // The saved settings of the cell that shows `node`, by each explorer's origin. They go in the
  // cell's metadata, and in the tab, which keeps them through a reload before the notebook is saved.
  function storeOf(node) {
    const panel = [...panels.keys()].find((panel) => panel.node.contains(node));
    const cell = panel && codeCells(panel).find((cell) => cell.node.contains(node))?.model;
    if (!cell) return undefined;
    const place = [SAVED.key, location.pathname.split("/lab")[0], panel.context.path, cell.id].join(" ");
    // The static site saves at once, so two tabs would keep overwriting the app's notebook.
    const inBrowser = STATIC && isApp(panel);
    const lasting = () => (inBrowser ? JSON.parse(localStorage.getItem(place)) : cell.getMetadata(SAVED.key));
    const saved = JSON.parse(sessionStorage.getItem(place)) ?? lasting() ?? { version: SAVED.version, settings: {} };
    if (saved.version !== SAVED.version) return undefined;
    return {
      read: () => saved.settings,
      takeLink() {
        const taken = panels.get(panel);
        panels.set(panel, "");
        return taken;
      },
      write(origin, settings) {
        const entries = Object.entries({ ...saved.settings, [origin]: settings }).filter(([, text]) => text);
        const now = { version: SAVED.version, settings: Object.fromEntries(entries) };
        sessionStorage.setItem(place, JSON.stringify(now));
        if (inBrowser) localStorage.setItem(place, JSON.stringify(now));
        else if (entries.length) cell.setMetadata(SAVED.key, now);
        else cell.deleteMetadata(SAVED.key);
        if (isApp(panel)) leaveAddress();
      },
    };
  }

  // The app's notebook. On a hub, a link makes the copies for a user who has none yet.
  async function findApp({ contents, kernels }) {
    for (const path of FOLDERS.map((folder) => folder + APP)) {
      if (await contents.get(path, { content: false }).catch(() => null)) return path;
    }
    if (!CONFIG.hubPrefix || !link || namesApp) return undefined;
    const [kernel, folder] = [await kernels.startNew(), FOLDERS.at(-1)];
    await printed(kernel, ["import pathlib, explorer.course.copies as copies", `copies.update(pathlib.Path("${folder}"))`]);
    await kernel.shutdown();
    return folder + APP;
  }

  // For Copy link, and the link to the lessons.
  function addresses(path, base) {
    const address = new URL(STATIC ? `lab/?path=${path}` : `lab/tree/${path}`, base).href;
    if (STATIC) return { path, address, shared: new URL("lab/index.html", base).href, audience: "" };
    if (!CONFIG.hubPrefix) return { path, address, shared: address, audience: "It opens for those who can log in to this server." };
    const shared = new URL(`${CONFIG.hubHost ?? ""}${CONFIG.hubPrefix}user-redirect/lab`, base).href;
    return { path, address, shared, audience: "It opens for each user of this hub, on their own server." };
  }

  async function activate(app) {
    if ("voila" in document.body.dataset) return;
    const shared = Object.assign((window.juntaExplorer ??= {}), { storeOf });
    await app.restored;
    const makeWay = () => {
      const panel = app.shell.currentWidget;
      if (!isNotebook(panel) || !explorerCells(panel).length) return;
      if (innerWidth < NARROW[isApp(panel) ? "app" : "any"]) app.shell.collapseLeft?.();
    };
    for (const width of Object.values(NARROW)) matchMedia(`(width < ${width}px)`).addEventListener("change", makeWay);
    const visit = () => {
      const panel = app.shell.currentWidget;
      if (!isNotebook(panel)) return;
      if (isApp(panel)) shared.app = addresses(panel.context.path, app.serviceManager.serverSettings.baseUrl);
      if (panels.has(panel)) return;
      panels.set(panel, "");
      panel.context.ready.then(makeWay);
      watch(panel);
    };
    app.shell.currentChanged?.connect(visit);
    visit();
    const wanted = !namesApp && (query.has("function") || (STATIC && !named.endsWith(".ipynb") && !panels.size));
    const path = shared.app?.path ?? (await findApp(app.serviceManager));
    if (!path) return;
    shared.app ??= addresses(path, app.serviceManager.serverSettings.baseUrl);
    if (wanted) app.commands.execute("docmanager:open", { path });
  }

  const plugin = { id: "junta-autostart:plugin", autoStart: true, activate: (app) => void activate(app).catch(console.warn) };

  // The interface of a prebuilt extension, written out because there is nothing to build.
  (window._JUPYTERLAB ??= {})["junta-autostart"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();

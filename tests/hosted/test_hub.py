"""A real JupyterHub on loopback, with a plain install of the package, and two users."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from driving import App, free_port, new_page, wait_for_server

pytestmark = pytest.mark.hosted
ROOT = Path(__file__).parents[2]
PASSWORD = "local-test"


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    installed = folder / "installed"
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, f"--target={installed}", ROOT], check=True)
    proxy = ["npm", "install", "--silent", f"--prefix={folder}", "configurable-http-proxy"]
    subprocess.run(proxy, check=True)
    port, hub_port, proxy_port = (free_port() for _ in range(3))
    config = {
        "JupyterHub": {
            "bind_url": f"http://127.0.0.1:{port}",
            "hub_bind_url": f"http://127.0.0.1:{hub_port}",
            "authenticator_class": "dummy",
            "spawner_class": "simple",
        },
        "DummyAuthenticator": {"password": PASSWORD},
        "ConfigurableHTTPProxy": {
            "api_url": f"http://127.0.0.1:{proxy_port}",
            "command": [str(folder / "node_modules" / ".bin" / "configurable-http-proxy")],
        },
        "SimpleLocalProcessSpawner": {
            "home_dir_template": f"{folder}/homes/{{username}}",
            "cmd": [sys.executable, "-m", "jupyterhub.singleuser"],
            "args": ["--allow-root", "--LabApp.extension_manager=readonly"],
            "http_timeout": 120,
            "environment": {
                "PYTHONPATH": str(installed),
                "JUPYTER_PATH": str(installed / "share" / "jupyter"),
            },
        },
    }
    (folder / "hub.json").write_text(json.dumps(config))
    with (folder / "hub.log").open("w") as log:
        command = [sys.executable, "-m", "jupyterhub", "--config=hub.json"]
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        for listening in (hub_port, port):
            wait_for_server(listening, process, folder / "hub.log")
        yield f"http://127.0.0.1:{port}", folder / "homes"
    finally:
        process.terminate()
        process.wait(60)


def opened_by(name, address, browser):
    page = new_page(browser)
    page.set_default_timeout(180_000)
    page.goto(address)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    return App(page).finished()


def test_one_users_link_opens_the_same_run_on_another_users_server(hub, browser):
    url, homes = hub
    start = f"{url}/hub/user-redirect/lab?function=slab&n=10&queries=5000"
    first = opened_by("teacher", start, browser)
    words, link = first.after(first.nudge, "Noise").words, first.link()
    assert link.startswith(f"{url}/hub/user-redirect/lab?function=slab&") and "teacher" not in link

    second = opened_by("student", link, browser)
    assert second.words == words and "/user/student/" in second.root.page.url
    second.assert_live()
    assert (homes / "student" / "junta-notebooks" / "start.ipynb").exists()

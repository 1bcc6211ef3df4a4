"""The app in a panel's tray, with no WebDriver: menu, notifications, launching again, Quit."""

import re
import socket
from urllib.parse import urlsplit

import pytest
from app import CHECKPOINT
from built import GAVEL, fetch, serving
from desktop import Tray, close_window, copy, descendants, front_window, paste, run, until

pytestmark = pytest.mark.usefixtures("panel")

TITLE = "Q&A <b>snake_case</b>"
# In a dbusmenu label one underscore marks a mnemonic, and two are an underscore.
LABEL = TITLE.replace("_", "__")
QUESTIONS = {"q": {"type": "noul", "instructions": "Is <i>this</i> & that late?"}}
TEXT = "My parcel is three weeks late."


def running_at(address):
    return f"Running at {urlsplit(address).netloc}"


def test_the_menu_from_a_hidden_start_to_quit(launch, notifications):
    app = launch("--hidden")
    tray = Tray(app.process)
    assert "No model in memory" in tray.wait_for(running_at(app.address))
    tray.click("Copy address")
    until(paste, lambda text: text == app.address)
    tray.click("Decide on clipboard")
    assert "download a model" in notifications.body_of("Could not decide on the clipboard")

    app.cli("import", "tiny", CHECKPOINT)
    notifications.body_of("Imported tiny")
    app.call("/api/presets/create", {"name": "mine", "title": TITLE, "questions": QUESTIONS})
    # The second click takes the tick off, and the app must put it back.
    for _ in range(2):
        tray.click(LABEL)
        until(tray.items, lambda items: [label for label in items if items[label][1]] == [LABEL])
        assert app.call("/api/settings")["clipboard_preset"] == "mine"

    copy(TEXT)
    tray.click("Decide on clipboard")
    body = notifications.body_of(TITLE)
    told = re.match(r"Is &lt;i&gt;this&lt;/i&gt; &amp; that late\? (Yes|No) \((\d+)%", body)
    yes = app.call("/api/decide", {"preset": "mine", "state": TEXT})["answers"]["q"]["noul"]
    assert told, body
    assert int(told[2]) == pytest.approx(100 * (yes if told[1] == "Yes" else 1 - yes), abs=1)

    def answers():
        return notifications.all().count((TITLE, body))

    app.launch_again("--decide-clipboard")
    until(answers, lambda count: count == 2)
    app.call("/api/settings", {"shortcut": "Control+Alt+G"})
    # Nothing shows when the app has taken the shortcut.
    until(lambda: run("xdotool", "key", "ctrl+alt+g") or answers(), lambda count: count > 2)

    tray.click("Unload tiny")
    tray.wait_for("No model in memory")
    assert app.call("/api/ps")["models"] == []
    assert app.windows() == []

    tray.click("Quit")
    assert app.process.wait(timeout=60) == 0


def test_the_icon_and_notifications_follow_a_download(launch, notifications, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        hub = f"http://127.0.0.1:{silent_hub.getsockname()[1]}"
        app = launch("--hidden", GAVEL_HF_ENDPOINT=hub, HF_HUB_CACHE=str(tmp_path / "cache"))
        tray = Tray(app.process)
        tray.wait_for(running_at(app.address))
        idle = until(tray.icon)
        job = app.call("/api/jobs/pull", {"model": "nli:xsmall"})
        tray.wait_for("Downloading nli:xsmall…")
        downloading = until(tray.icon, lambda icon: icon not in (None, idle))
        app.call("/api/jobs/cancel", {"id": job["id"]})
        until(tray.icon, lambda icon: icon == idle)

    def fail_to_import(name):
        app.call("/api/jobs/import", {"model": name, "path": str(tmp_path / "empty")})
        until(lambda: app.call("/api/jobs")["jobs"][0]["state"], lambda state: state == "failed")

    (tmp_path / "empty").mkdir()
    app.call("/api/settings", {"notifications": False})
    fail_to_import("muted")
    tray.wait_for("Could not import muted")
    until(tray.icon, lambda icon: icon not in (None, idle, downloading))

    tray.click("Open Gavel")
    window = app.window()
    until(tray.icon, lambda icon: icon == idle)
    app.call("/api/settings", {"notifications": True})
    fail_to_import("watched")
    # The tray hears of things in order, so it has dealt with the job when it shows this.
    app.call("/api/presets/create", {"name": "later", "questions": QUESTIONS})
    tray.wait_for("Later")

    run("xdotool", "windowminimize", "--sync", window)
    until(front_window, lambda front: front != window)
    fail_to_import("unwatched")
    assert notifications.body_of("Could not import unwatched")
    assert len(notifications.all()) == 1


def test_one_window_that_closes_to_the_tray_and_keeps_its_place(launch, notifications, tmp_path):
    def place(window):
        return run("xdotool", "getwindowgeometry", window).splitlines()[1:]

    app = launch()
    window = app.window()
    run("xdotool", "windowsize", "--sync", window, "820", "610", "windowmove", window, "90", "120")
    until(lambda: "WebKitWebProces" in descendants(app.process.pid).values())

    # Another data folder is another instance, and its window covers the first.
    other = launch(GAVEL_HOME=str(tmp_path / "other"))
    until(front_window, lambda front: front == other.window())
    app.launch_again()
    until(front_window, lambda front: front == window)
    assert app.windows() == [window]
    other.process.terminate()
    assert other.process.wait(timeout=60) == 0

    placed = place(window)
    assert "820x610" in placed[1]
    close_window(window)
    assert "tray icon" in notifications.body_of("Gavel is still running")
    # WebKit keeps its network process for the next window.
    until(lambda: set(descendants(app.process.pid).values()) <= {"WebKitNetworkPr"})
    address = app.address
    assert fetch(address) == "Gavel is running"
    app.launch_again()
    until(lambda: place(app.window()), lambda now: now == placed)
    # Only a page that has loaded and reached the server goes on to ask a new model its example.
    app.cli("import", "tiny", CHECKPOINT)
    until(lambda: app.call("/api/ps")["models"])

    Tray(app.process).click("Quit")
    assert app.process.wait(timeout=60) == 0
    socket.create_server(("127.0.0.1", urlsplit(address).port)).close()
    app = launch()
    until(lambda: place(app.window()), lambda now: now == placed)


def test_without_the_indicator_library_there_is_a_window_and_no_tray(
    launch, notifications, tmp_path
):
    for name in ["libayatana-appindicator3.so", "libappindicator3.so"]:
        (tmp_path / name).touch()
        (tmp_path / f"{name}.1").touch()
    app = launch(LD_LIBRARY_PATH=str(tmp_path))
    close_window(app.window())
    assert "Start Gavel again" in notifications.body_of("Gavel is still running")
    assert fetch(app.address) == "Gavel is running"


def test_the_tray_of_a_headless_server(env, launch):
    with serving([GAVEL, "serve"], env) as (_, address):
        app = launch("--hidden")
        tray = Tray(app.process)
        tray.wait_for(running_at(address))
        app.cli("import", "tiny", CHECKPOINT)
        app.call("/api/decide", {"model": "tiny"})
        tray.wait_for("Unload tiny")
        tray.click("Quit")
        assert app.process.wait(timeout=60) == 0
        assert fetch(address) == "Gavel is running"

        tray = Tray(launch("--hidden").process)
        tray.wait_for("Unload tiny")

    assert "Unload tiny" not in tray.wait_for("Gavel is not running")
    tray.click("Open Gavel")
    until(tray.items, lambda items: "Gavel is not running" not in items)
    assert app.call("/api/settings")["headless"] is False

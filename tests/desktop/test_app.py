"""The real app, as its user meets it. Screenshots go to target/screenshots."""

import json
import os
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from app import call, owner_of
from built import APP, GAVEL, fetch, serving
from desktop import answer_dialog, close_window, paste, until

NLI_BASE = "//article[@aria-label='nli:base']"
TOPIC = "//article[@aria-label='Topic']//header"
TICKET = "The app crashes with an error whenever I open the settings page. How do I fix it?"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def save_settings(env, **settings):
    Path(env["GAVEL_HOME"]).mkdir(exist_ok=True)
    (Path(env["GAVEL_HOME"]) / "settings.json").write_text(json.dumps(settings))


def wait_until_it_calls(window, address):
    """Only a call that the page's policy let through has an entry."""
    calls = "return performance.getEntriesByType('resource').map((entry) => entry.name)"
    until(lambda: window.driver.execute_script(calls), lambda urls: f"{address}/api/tags" in urls)
    window.find(NLI_BASE)


def test_an_empty_store_to_a_real_answer(open_window):
    window = open_window()
    download = window.find(f"{NLI_BASE}//button")
    assert window.driver.current_url.startswith("tauri://localhost")
    window.screenshot("first-run")

    download.click()
    window.find(f"{TOPIC}[contains(., 'Billing')]", seconds=600)
    window.screenshot("example")

    message = window.find("//textarea")
    message.clear()
    message.send_keys(TICKET)
    window.find(f"{TOPIC}[contains(., 'Technical')]")
    window.button("Open the playground").click()
    window.find("//section[@aria-label='Answers'][@aria-busy='false']")
    window.screenshot("playground")


def test_a_taken_port_that_a_variable_fixes_can_be_tried_again(open_window):
    with socket.create_server(("127.0.0.1", 0)) as other_program:
        port = other_program.getsockname()[1]
        window = open_window(GAVEL_HOST=f"127.0.0.1:{port}")
        again = window.button("Try again")
        assert f"Another program is using port {port}" in window.text()
        assert "GAVEL_HOST" in window.text()
        assert "Use port" not in window.text()

    again.click()
    wait_until_it_calls(window, f"http://127.0.0.1:{port}")


def test_a_taken_port_offers_another_and_the_window_follows_a_change(env, open_window):
    with socket.create_server(("127.0.0.1", 0)) as other_program:
        save_settings(env, host=f"127.0.0.1:{other_program.getsockname()[1]}")
        window = open_window(GAVEL_HOST="")
        offer = window.find("//button[contains(., 'Use port')]")
        window.screenshot("taken-port")
        offered = offer.text.split()[-1]
        offer.click()
        wait_until_it_calls(window, f"http://127.0.0.1:{offered}")

    port = free_port()
    call(env, "/api/settings", {"port": port})
    wait_until_it_calls(window, f"http://127.0.0.1:{port}")


def test_a_missing_drive_is_never_replaced_unasked(env, open_window, tmp_path):
    drive = tmp_path / "drive"
    save_settings(env, models=str(drive))
    with serving([GAVEL, "serve"], env):
        pass
    unplugged = drive.rename(tmp_path / "elsewhere")
    (Path(env["GAVEL_HOME"]) / "owner.json").unlink()

    window = open_window()
    default = window.button("Use the default")
    window.screenshot("missing-drive")
    assert str(drive) in window.text()
    assert not drive.exists()

    def saved():
        return json.loads((Path(env["GAVEL_HOME"]) / "settings.json").read_text())["models"]

    # What “Choose a folder…” does with a folder of Gavel's, and with one of other things.
    window.invoke("use_models_folder", path=str(unplugged))
    assert saved() == str(unplugged)
    window.invoke("use_models_folder", path=str(tmp_path))
    assert saved() == str(tmp_path / "gavel-models")

    default.click()
    window.find(NLI_BASE)
    assert call(env, "/api/settings")["models"] == str(Path(env["GAVEL_HOME"]) / "models")


def test_the_page_has_the_apps_commands_and_no_others(env, open_window, tmp_path):
    window = open_window(HOME=str(tmp_path))
    window.find(NLI_BASE)
    assert window.invoke("copy_text", text="été <b>") == {"ok": None}
    assert paste() == "été <b>"

    entry = tmp_path / ".config" / "autostart" / "Gavel.desktop"
    assert window.invoke("starts_at_login") == {"ok": False}
    assert window.invoke("set_start_at_login", enabled=True) == {"ok": None}
    assert window.invoke("starts_at_login") == {"ok": True}
    assert "gavel-app --hidden" in entry.read_text()
    window.invoke("set_start_at_login", enabled=False)
    assert not entry.exists()

    assert window.invoke("check_shortcut", shortcut="Control+Shift+G") == {"ok": None}
    # Openbox closes windows with it.
    assert "Another program" in window.invoke("check_shortcut", shortcut="Alt+F4")["refused"]
    assert "only web" in window.invoke("open_link", url=tmp_path.as_uri())["refused"]
    for command in ["clipboard-manager|read_text", "dialog|open", "shell|open", "window|close"]:
        assert "not allowed" in window.invoke(f"plugin:{command}")["refused"]

    inline = "const s = document.createElement('script'); s.text = 'window.ran = true';"
    assert not window.driver.execute_script(inline + "document.head.append(s); return window.ran")

    process = Path(f"/proc/{owner_of(env)['pid']}/exe")
    window.driver.execute_script("setTimeout(() => __TAURI_INTERNALS__.invoke('quit'), 200)")
    until(lambda: not process.exists())


def test_a_folder_is_chosen_in_the_systems_dialog_or_that_is_cancelled(open_window, tmp_path):
    window = open_window()
    window.find(NLI_BASE)
    folder = tmp_path / "my models"
    folder.mkdir()
    pick = """window.picked = null;
        __TAURI_INTERNALS__.invoke('pick_folder', {title: 'Which'}).then((it) => (picked = [it]))"""
    for typed in [None, str(folder)]:
        window.driver.execute_script(pick)
        answer_dialog("Which", typed)
        assert until(lambda: window.driver.execute_script("return picked")) == [typed]


def test_with_no_tray_a_second_launch_is_the_way_back_in(launch, notifications):
    app = launch("--hidden")
    close_window(app.window())
    assert "Start Gavel again" in notifications.body_of("Gavel is still running")
    assert fetch(app.address) == "Gavel is running"
    app.launch_again()
    app.window()


def test_with_no_display_it_serves_the_ui_until_told_to_stop(headless):
    process, ui = headless
    assert "<title>Gavel</title>" in fetch(ui)

    process.terminate()
    assert process.wait(timeout=60) == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(ui).port))


def test_with_no_display_only_a_terminal_gets_the_owners_link(env, headless):
    _, ui = headless
    env = {name: value for name, value in env.items() if name != "DISPLAY"}
    piped = subprocess.check_output([APP], env=env, text=True, timeout=60)
    assert ui in piped and "#code=" not in piped

    screen, terminal = os.openpty()
    with open(screen) as lines:
        with open(terminal, "w") as stdout:
            subprocess.run([APP], env=env, stdout=stdout, check=True, timeout=60)
        code = next(line for line in lines if "#code=" in line).split("#code=")[1].strip()
    traded = fetch(ui.removesuffix("/ui/") + "/api/owner/token", {"code": code})
    assert json.loads(traded)["token"] == owner_of(env)["token"]


def test_it_becomes_the_window_of_a_running_server_and_leaves_it_running(headless, open_window):
    _, ui = headless
    window = open_window()
    wait_until_it_calls(window, ui.removesuffix("/ui/"))

    window.close()
    assert "<title>Gavel</title>" in fetch(ui)

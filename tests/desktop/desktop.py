"""The desktop around the app: its tray, notifications, windows and clipboard."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from jeepney import DBusAddress, DBusErrorResponse, Properties, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

WATCHER = "org.kde.StatusNotifierWatcher"
NOTIFICATIONS = "org.freedesktop.Notifications"


def until(read, holds=bool, seconds=60):
    """Returns the first reading that holds. A failure shows the last."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if holds(reading := read()):
                return reading
        except DBusErrorResponse as error:
            reading = error
        assert time.monotonic() < deadline, f"waited in vain, and last saw {reading!r}"
        time.sleep(0.1)


def send(message):
    with open_dbus_connection() as bus:
        return unwrap_msg(bus.send_and_get_reply(message, timeout=60))


def is_on_bus(name):
    return send(message_bus.NameHasOwner(name))[0]


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout


@contextmanager
def running(command, env=None):
    with subprocess.Popen(command, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def copy(text):
    subprocess.run(["xclip", "-selection", "clipboard"], input=text.encode(), check=True)
    until(paste, lambda held: held == text)


def paste():
    return run("xclip", "-selection", "clipboard", "-out")


def windows_of(process):
    return run("xdotool", "search", "--onlyvisible", "--pid", str(process.pid)).split()


def front_window():
    return run("xdotool", "getactivewindow").strip()


def close_window(window):
    run("xdotool", "windowactivate", "--sync", window, "key", "alt+F4")


def answer_dialog(title, path=None):
    """Types a path into the system's file dialog, or cancels it."""

    def dialogs():
        return run("xdotool", "search", "--onlyvisible", "--name", f"^{title}").split()

    run("xdotool", "windowactivate", "--sync", until(dialogs)[0])
    if path:
        # While it shows recent files, GTK's folder dialog accepts no typed path.
        run("xdotool", "key", "alt+Home", "sleep", "1", "key", "ctrl+l", "ctrl+a", "type", path)
    # A typed newline is another key, which the dialog ignores.
    key = "Return" if path else "Escape"
    until(lambda: run("xdotool", "key", key) or time.sleep(0.5) or not dialogs())


def descendants(pid):
    """The names of the processes under `pid`, by id."""
    found = {}
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            for child in children.read_text().split():
                found[int(child)] = Path(f"/proc/{child}/comm").read_text().strip()
                found |= descendants(child)
        except (FileNotFoundError, ProcessLookupError):
            continue  # It has just ended.
    return found


class Notifications:
    """What dunst has shown since this object was made, as titles and bodies."""

    DUNST = DBusAddress("/org/freedesktop/Notifications", NOTIFICATIONS, "org.dunstproject.cmd0")

    def __init__(self):
        self.earlier = set(self._history())

    def _history(self):
        send(new_method_call(self.DUNST, "NotificationCloseAll"))
        notes = send(new_method_call(self.DUNST, "NotificationListHistory"))[0]
        return {note["id"][1]: (note["summary"][1], note["body"][1]) for note in notes}

    def all(self):
        return [note for id, note in sorted(self._history().items()) if id not in self.earlier]

    def body_of(self, title, seconds=60):
        return dict(until(self.all, lambda notes: title in dict(notes), seconds))[title]


class Tray:
    """The app's icon and menu, as the panel is given them."""

    def __init__(self, process):
        self.name, self.path = until(lambda: self._item_of(process))

    @staticmethod
    def _item_of(process):
        watcher = Properties(DBusAddress("/StatusNotifierWatcher", WATCHER, WATCHER))
        for item in send(watcher.get("RegisteredStatusNotifierItems"))[0][1]:
            name, path = item.split("/", 1)
            if send(message_bus.GetConnectionUnixProcessID(name))[0] == process.pid:
                return name, f"/{path}"
        return None

    def _menu_call(self, *call):
        menu = DBusAddress(f"{self.path}/Menu", self.name, "com.canonical.dbusmenu")
        return send(new_method_call(menu, *call))

    def items(self):
        """Each item's id and whether it is ticked, by label. Submenus are flattened."""

        def walk(node):
            id, properties, children = node
            if label := properties.get("label", ("s", ""))[1]:
                yield label, (id, properties.get("toggle-state") == ("i", 1))
            for _, child in children:
                yield from walk(child)

        root = self._menu_call("GetLayout", "iias", (0, -1, []))[1]
        return dict(item for _, child in root[2] for item in walk(child))

    def wait_for(self, label):
        return until(self.items, lambda items: label in items)

    def click(self, label):
        def click_it():
            # An item that was replaced meanwhile has another id, and refuses the click.
            id, _ = self.wait_for(label)[label]
            self._menu_call("Event", "isvu", (id, "clicked", ("i", 0), 0))
            return True

        until(click_it)

    def icon(self):
        """The file that the panel draws. It has a new name after each change."""
        item = Properties(DBusAddress(self.path, self.name, "org.kde.StatusNotifierItem"))
        folder, name = (send(item.get(key))[0][1] for key in ("IconThemePath", "IconName"))
        try:
            return (Path(folder) / f"{name}.png").read_bytes()
        except FileNotFoundError:
            return None

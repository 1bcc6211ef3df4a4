"""What the app costs in the tray. Only `cargo xtask verify --only idle` runs this."""

import time
from pathlib import Path

from desktop import Tray, close_window, copy, descendants, until

SETTLING_SECONDS = 15
SECONDS = 60


def cpu_seconds(pids):
    threads = (stat for pid in pids for stat in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return {stat: int(stat.read_text().split()[0]) / 1e9 for stat in threads}


def megabytes(pid, field):
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) * 1024 / 1e6


def test_in_the_tray_after_a_decision_and_an_unload(panel, launch, notifications):
    app = launch()
    tray = Tray(app.process)
    app.cli("pull", "nli:base")
    # Listening for a shortcut must cost nothing either.
    app.call("/api/settings", {"shortcut": "Control+Alt+G"})
    copy("I was charged twice for my order. Please refund one of the payments.")
    tray.click("Decide on clipboard")
    until(notifications.all, lambda notes: any("Intent" in body for _, body in notes), 300)
    close_window(app.window())
    until(app.windows, lambda windows: not windows)
    tray.click("Unload nli:base")
    tray.wait_for("No model in memory")
    time.sleep(SETTLING_SECONDS)

    names = {app.process.pid: "gavel-app"} | descendants(app.process.pid)
    before = cpu_seconds(names)
    time.sleep(SECONDS)
    used = sum(now - before.get(thread, 0) for thread, now in cpu_seconds(names).items())
    percent = 100 * used / SECONDS

    print(f"\n{percent:.3f}% of a core over {SECONDS} s")
    for pid, name in names.items():
        fields = ("Pss", "Pss_Anon", "Pss_File", "Rss")
        print(f"{name}:", ", ".join(f"{it} {megabytes(pid, it):.1f} MB" for it in fields))
    total = sum(megabytes(pid, "Pss") for pid in names)
    print(f"{total:.1f} MB (Pss) in {len(names)} processes, WebKit's included")
    assert descendants(app.process.pid).keys() <= names.keys()
    assert percent < 0.1
    assert total < 100

"""What only the real window can show of files: drops, pastes and the system's dialogs."""

import itertools
import shutil
import subprocess
import zipfile
from pathlib import Path

from built import GAVEL
from desktop import answer_dialog, run, running, until, windows_of

HERE = Path(__file__).parent
TINY = HERE.parent / "fixtures" / "checkpoints" / "laya-en"
PICTURE = HERE.parents[1] / "icons" / "512x512.png"


def drop(file, window, awaited):
    source = file.with_name("drag_source")
    gtk = run("pkg-config", "--cflags", "--libs", "gtk+-3.0").split()
    subprocess.run(["cc", HERE / "drag_source.c", "-o", source, *gtk], check=True)
    places = itertools.cycle(["600", "620"])

    def wiggle():
        run("xdotool", "mousemove", next(places), "400")
        return window.text()

    with running([source, file.as_uri()]) as process:
        until(lambda: windows_of(process))
        run("xdotool", "mousemove", "20", "20", "mousedown", "1", "mousemove", "50", "50")
        until(wiggle, lambda text: "Drop to open it" in text)
        run("xdotool", "mouseup", "1")
        window.find(awaited)


def test_a_dropped_file_is_answered_and_saved_as_a_workbook(env, open_window, tmp_path):
    window = open_window()
    window.find("//main")
    subprocess.run([GAVEL, "import", "tiny", TINY], env=env, check=True)
    file = tmp_path / "l'été & co.csv"
    file.write_text("code,text\n007,I was charged twice for my order\n008,The app will not start\n")
    drop(file, window, "//th[contains(., 'Suggested')]")
    assert file.name in window.text()

    window.button("Answer 2 rows").click()
    window.find("//*[@role='row'][contains(., '008') and contains(., '%')]")
    window.screenshot("sheet")
    window.button("Export…").click()
    window.find("//label[normalize-space()='Excel']").click()
    window.button("Export").click()
    saved = tmp_path / "saved.xlsx"
    answer_dialog("Save", saved)
    window.find("//span[normalize-space()='Exported']")
    with zipfile.ZipFile(saved) as workbook:
        assert any(b">007<" in workbook.read(name) for name in workbook.namelist())


def test_pictures_are_pasted_and_dropped_and_their_folder_is_a_sheet(env, open_window, tmp_path):
    subprocess.run([GAVEL, "import", "eyes", TINY.with_name("smolvlm")], env=env, check=True)
    # The import started a server, which would outlive the test.
    subprocess.run([GAVEL, "stop"], env=env, check=True)
    window = open_window()
    folder = tmp_path / "photos"
    (folder / "inner").mkdir(parents=True)
    picture = shutil.copy(PICTURE, folder / "inner" / "a.png")
    (folder / "bad.png").write_text("not a picture")

    window.find("//textarea[@aria-label='Text to decide on']").click()
    subprocess.run(["xclip", "-selection", "clipboard", "-t", "image/png", PICTURE], check=True)
    until(
        lambda: run("xclip", "-selection", "clipboard", "-out", "-t", "TARGETS"),
        lambda held: "png" in held,
    )
    run("xdotool", "key", "ctrl+v")
    window.find("//article[@aria-label='Subject'][contains(., '%')]")
    drop(picture, window, "//ul[@aria-label='Pictures']/li[2][contains(., 'a.png')]//img")
    until(window.text, lambda text: "Picture 2 was scaled down from 512" in text)
    widths = "return [...document.querySelectorAll('li img')].map((it) => it.naturalWidth)"
    assert window.driver.execute_script(widths) == [512, 512]
    window.screenshot("pictures")

    drop(folder, window, "//ul[@aria-label='The first pictures']//img")
    window.button("Answer 2 rows").click()
    window.find("//*[@role='row'][contains(., 'inner/a.png') and contains(., '%')]//img")
    window.find("//*[@role='row'][contains(., 'bad.png') and contains(., 'Failed')]")
    assert "refused" in window.invoke("read_given", id=99)

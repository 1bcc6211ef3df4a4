"""A server that is told that memory is short, by a `/proc/meminfo` that only it sees."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from tempfile import NamedTemporaryFile
from threading import Event

from servers import Launcher, Server

PLENTY = 64 * 10**9


@contextmanager
def small_machine(launcher: Launcher, model: str, spare: int) -> Iterator[Server]:
    """With `model` loaded, `spare` bytes are free. That follows the server's resident memory."""
    with NamedTemporaryFile(buffering=0) as meminfo, ThreadPoolExecutor(1) as pool:

        def report(free: int) -> None:
            # One write of a fixed length, so that a reader never sees half of it.
            sizes = {"MemTotal": PLENTY, "MemFree": free, "MemAvailable": free}
            lines = (f"{name}: {max(1, size // 1024):12} kB\n" for name, size in sizes.items())
            meminfo.seek(0)
            meminfo.write("".join(lines).encode())

        report(PLENTY)
        script = 'mount --bind "$0" /proc/meminfo && exec "$1" serve'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, meminfo.name]
        with launcher.serving([*command, launcher.gavel_program], "/api/decide", model) as server:
            server.ask({})
            total, stop = server.gigabytes("VmRSS") * 1e9 + spare, Event()

            def follow() -> None:
                while not stop.is_set():
                    report(int(total - server.gigabytes("VmRSS") * 1e9))
                    time.sleep(0.002)

            report(spare)
            following = pool.submit(follow)
            try:
                yield server
            finally:
                stop.set()
                following.result()

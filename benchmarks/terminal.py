"""A program on a pseudo-terminal, seen as a terminal would see it."""

import os
import pty
import select
import termios
import time

import psutil

FRAME_END = b"\x1b[?2026l"


class Terminal:
    def __init__(self, args, size=(200, 60)):
        self._end, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, size[::-1])
        env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._began = time.perf_counter()
        self.process = psutil.Popen(args, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._end)

    def _read(self, timeout):
        data = os.read(self._end, 1 << 20) if select.select([self._end], [], [], max(timeout, 0))[0] else b""
        if b"\x1b[?2026$p" in data:  # saying yes to this has each frame marked
            os.write(self._end, b"\x1b[?2026;2$y")
        return data

    def press(self, keys):
        while self._read(0):
            pass
        self._began = time.perf_counter()
        os.write(self._end, keys.encode())
        return self

    def until(self, text):
        """Seconds from the last key, or from the start, until that text is shown."""
        seen = b""
        while text.encode() not in seen:
            assert time.perf_counter() < self._began + 120, f"{text!r} never came"
            seen = seen[-200:] + self._read(1)
        return time.perf_counter() - self._began

    def until_for_good(self, name, text, interruption):
        """Seconds from the last key until `text` is shown after `name` and after the last `interruption`."""
        seen, since, end = b"", None, time.perf_counter() + 1.5
        while since is None or time.perf_counter() < end:
            assert time.perf_counter() < self._began + 120, f"{text!r} never came"
            seen += self._read(0.01)
            shown = 0 <= seen.find(name.encode()) < seen.rfind(text.encode()) > seen.rfind(interruption.encode())
            since = (since or time.perf_counter() - self._began) if shown else None
        return since

    def frames_a_second(self, seconds):
        end, frames, tail = time.perf_counter() + seconds, 0, b""
        while (left := end - time.perf_counter()) > 0:
            data = tail + self._read(left)
            frames, tail = frames + data.count(FRAME_END), data[1 - len(FRAME_END) :]
        return frames / seconds

    @property
    def megabytes(self):
        return self.process.memory_info().rss / 2**20

"""
Older releases of PyTorch guard a JIT build with a file, which a killed process leaves behind for
every later one to wait on. This lock makes the same file, and knows when its maker is gone.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import time
from typing import Any

from . import say, text_of

# Nothing tells whether a process on another host, or one without the hook, is still there.
LONGEST_SILENCE_SECONDS = 60 * 60
HOST = os.fsencode(os.uname().nodename)


def is_silent(directory: str) -> bool:
    with contextlib.suppress(OSError):
        return time.time() - os.path.getmtime(directory) > LONGEST_SILENCE_SECONDS
    return False


def surviving(baton: Any) -> type:
    class Lock(baton):  # type: ignore[misc]
        def try_acquire(self) -> bool:
            """Waits its turn, after which ninja finds the work done or finishes it."""
            path = self.lock_file_path
            self.turn = os.open(os.path.dirname(path), os.O_RDONLY)
            try:
                fcntl.flock(self.turn, fcntl.LOCK_EX)
                is_alone = True
            except OSError:  # not every shared file system has locks
                is_alone = False
            while not super().try_acquire():
                if (is_alone and text_of(path) == HOST) or is_silent(os.path.dirname(path)):
                    say(f"removed {path}, which a build that was killed had left")
                    with contextlib.suppress(FileNotFoundError):
                        os.unlink(path)
                time.sleep(self.wait_seconds)
            with open(path, "wb") as file:
                file.write(HOST)
            return True

        def release(self) -> None:
            try:
                super().release()
            finally:
                # A child that was forked meanwhile shares the descriptor, so closing is not enough.
                with contextlib.suppress(OSError):
                    fcntl.flock(self.turn, fcntl.LOCK_UN)
                os.close(self.turn)

    return Lock

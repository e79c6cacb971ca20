"""Surviving bytes from the terminal that are not UTF-8: a Latin-1 key, or an old-style report of the mouse."""

import codecs
import sys
from functools import partial

lazy from textual.drivers import linux_driver

UNREADABLE = "\ufffd"
"""What each such byte becomes. Dropping it at once would shorten a mouse report, which would then swallow a key."""


def forgive_bad_bytes() -> None:
    """Textual's driver makes its own strict decoder, and has no setting for it."""
    if sys.platform != "win32":
        lenient = partial(codecs.getincrementaldecoder("utf-8"), errors="replace")
        vars(linux_driver)["getincrementaldecoder"] = lambda encoding: lenient

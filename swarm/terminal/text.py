"""Put text on a terminal. Text from a source or a model stays text."""

import json
import os
import re
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from pydantic import BaseModel

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str, encoding: str | None) -> str:
    """With escape codes, and characters that the encoding lacks, spelt out."""
    spelt = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    return spelt.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    try:
        print(harmless(text, stream.encoding), file=stream, flush=True)
    except BrokenPipeError:
        # Whoever was reading, such as `head`, has had enough. That is no reason to lose a run.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show_json(result: "BaseModel") -> None:
    """All in ASCII, so that it survives any terminal's encoding and holds no escape code."""
    say(json.dumps(result.model_dump(mode="json"), indent=2))


def is_screen(stream: TextIO) -> bool:
    """Whether a person is watching, on a terminal that can redraw."""
    return stream.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")

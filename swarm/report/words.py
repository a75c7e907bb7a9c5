"""Words that the page and the Markdown share."""

import re
from typing import Literal

from swarm.budget import dollars

Tone = Literal["good", "warn", "bad", "model", "plain"]
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def priced(cost: float | None) -> str:
    return "cost unknown" if cost is None else dollars(cost)


def lasting(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def one_line(text: str, most: int = 300) -> str:
    """With escape codes and changes of direction spelt out."""
    line = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split()))
    return line if len(line) <= most else f"{line[: most - 1]}…"

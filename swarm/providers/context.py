"""What the user's environment tells the providers, and how they talk back."""

import importlib.util
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from segmenters.errors import BadInput

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
# Services quote a refused key with its middle starred out, and a URL may carry a password.
_SECRET_SHAPE = re.compile(r"\bsk-[\w*-]{8,}|\bAIza[\w-]{8,}|(?<=://)[^/\s]+(?=@)")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_SHORTEST_SECRET = 8
"""Shorter than in `secrecy.py`: a false match costs a word of a message, not of the source."""
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True)
class Context:
    keys: Mapping[str, str] = field(repr=False)
    notify: Callable[[str], None]

    def get(self, name: str) -> str:
        return self.keys.get(name, "").strip()

    def seconds(self, name: str) -> float | None:
        if not (text := self.get(name)):
            return None
        try:
            value = float(text.removesuffix("s"))
        except ValueError:
            value = math.nan
        if not 0 < value < math.inf:
            raise BadInput(f"{name} is {text!r}. Give a number of seconds above 0, such as 30.")
        return value

    def tokens(self, name: str) -> int | None:
        if not (text := self.get(name)):
            return None
        digits = text.replace("," if _GROUPED_DIGITS.fullmatch(text) else "_", "")
        if not digits.isdecimal() or int(digits) == 0:
            raise BadInput(f"{name} is {text!r}. Give a whole number of tokens, such as 32768.")
        return int(digits)

    def printable(self, message: str) -> str:
        """The message without keys, and without anything that a terminal would obey."""
        secrets = {self.get(name) for name in self.keys if _SECRET_NAME.search(name)}
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                message = message.replace(secret, "***")
        return _CONTROL.sub(" ", _SECRET_SHAPE.sub("***", message))

    def quote(self, said: str) -> str:
        """Another program's words, fit for one line of a message."""
        line = " ".join(self.printable(said).split())
        return line if len(line) <= 400 else f"{line[:400]}…"


def require_extra(extra: str, *modules: str) -> None:
    if any(importlib.util.find_spec(module) is None for module in modules):
        raise BadInput(
            f"The {extra} provider is not installed. Run: pip install 'swarm-editor[{extra}]'"
        )

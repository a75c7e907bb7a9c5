"""Events and results for a person. Events go to standard error, the result to standard output."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self, TextIO

from swarm.plurals import counted
from swarm.terminal.lines import Level, Line, line_for
from swarm.terminal.summary import listed, next_step, spending, summary
from swarm.terminal.text import is_screen, say, show_json

if TYPE_CHECKING:
    from swarm.result import Result
    from swarm.terminal.screen import Screen
    from workers.events import Event

__all__ = ["Terminal", "counted", "listed", "say", "show_json", "spending"]


class Terminal:
    """A live board where a person is watching, else plain lines. A warning is shown once."""

    def __init__(self, *, quiet: bool = False, verbose: bool = False) -> None:
        self._warned: set[str] = set()
        self._screen = None if quiet else _screen(sys.stderr)
        usual = Level.LIVE if self._screen else Level.PIPED
        self._level = Level.QUIET if quiet else Level.VERBOSE if verbose else usual

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._screen:
            self._screen.close()

    def show_event(self, event: "Event") -> None:
        if event.kind == "notice" and event.warning:
            self._warned.add(event.text)
        if self._screen:
            self._screen.follow(event)
        if (line := line_for(event)) and line.level <= self._level:
            _write([line], self._screen, sys.stderr)

    def show_result(self, result: "Result", *, as_json: bool) -> None:
        self.__exit__()
        step = [line] if (line := next_step(result)) else []
        if not as_json:
            _write([*summary(result, self._warned), *step], _screen(sys.stdout), sys.stdout)
            return
        show_json(result)
        if self._level > Level.QUIET:
            _write(step, self._screen, sys.stderr)


def _screen(stream: TextIO) -> "Screen | None":
    if not is_screen(stream):
        return None
    from swarm.terminal.screen import Screen

    return Screen(stream)


def _write(lines: Iterable[Line], screen: "Screen | None", stream: TextIO) -> None:
    for line in lines:
        if screen:
            screen.write(line)
        else:
            say(line.text, stream)

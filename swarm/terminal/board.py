"""The few lines at the foot of the screen that are redrawn as a run goes on."""

from collections import Counter
from collections.abc import Iterator, Mapping

from rich.text import Text

from swarm.budget import dollars
from swarm.plurals import counted
from swarm.terminal.progress import Progress
from swarm.terminal.text import harmless

_PHASES = ("ingest", "deliberate", "mutate", "validate", "deliver")
_MARKS = {
    "reading": ("r", "blue"),
    "proposed": ("p", "cyan"),
    "editing": ("e", "yellow"),
    "healing": ("h", "magenta"),
    "edited": ("+", "green"),
    "unchanged": ("=", "dim"),
    "failed": ("!", "bold red"),
}
"""Letters as well as colours, so that a state can be read under NO_COLOR."""
_SEGMENT_LINES = 5


def board(progress: Progress, now: float, width: int, encoding: str) -> list[Text]:
    lines = [Text(), _phases(progress), *_segments(progress, width)]
    if progress.conflicts:
        subjects = " ".join(", ".join(progress.conflicts).split())
        text = f"{counted(len(progress.conflicts), 'open conflict')}: {subjects}"
        lines.append(Text(harmless(text, encoding), style="magenta"))
    lines.append(_spent(progress))
    lines.append(_time(progress, now))
    for line in lines:
        line.truncate(width, overflow="crop")
    return lines


def _phases(progress: Progress) -> Text:
    details = {
        "deliberate": f"round {progress.round}" if progress.round else "scoping",
        "validate": f"healing {progress.heal_round}" if progress.heal_round else "",
    }
    detail = details.get(progress.phase)
    now = f"[{progress.phase}: {detail}]" if detail else f"[{progress.phase}]"
    return Text(" > ", style="dim").join(
        Text(now, style="not dim bold") if phase == progress.phase else Text(phase)
        for phase in _PHASES
    )


def _segments(progress: Progress, width: int) -> Iterator[Text]:
    """Each segment by name where there is room, else as one mark, else only in the counts."""
    ordered = sorted(progress.states, key=lambda name: (len(name), name))
    states = {name: progress.states[name] for name in ordered}
    if not states:
        return
    cell = len(ordered[-1]) + max(map(len, _MARKS)) + 3
    if len(states) <= (across := width // cell) * _SEGMENT_LINES:
        cells = [Text(f"{name} {s}".ljust(cell), style=_MARKS[s][1]) for name, s in states.items()]
        yield from _rows(cells, across)
        if asleep := progress.segments - len(states):
            yield Text(f"{counted(asleep, 'segment')} asleep", style="dim")
        return
    if len(states) <= width * _SEGMENT_LINES:
        yield from _rows([Text(*_MARKS[state]) for state in states.values()], width)
    yield _legend(states, progress.segments)


def _rows(cells: list[Text], across: int) -> Iterator[Text]:
    return (Text().join(cells[at : at + across]) for at in range(0, len(cells), across))


def _legend(states: Mapping[str, str], segments: int) -> Text:
    counts = Counter(states.values())
    parts = [
        Text(f"{mark} {counts[state]} {state}", style=style)
        for state, (mark, style) in _MARKS.items()
        if counts[state]
    ]
    if segments > len(states):
        parts.append(Text(f"{segments - len(states)} asleep", style="dim"))
    return Text(", ").join(parts)


def _spent(progress: Progress) -> Text:
    parts = [counted(progress.decisions, "decision")]
    if progress.calls:
        parts += [counted(progress.calls, "call"), counted(progress.tokens, "token")]
        parts.append("cost unknown" if progress.cost is None else dollars(progress.cost))
    return Text(", ".join(parts))


def _time(progress: Progress, now: float) -> Text:
    left = progress.seconds_left(now)
    ahead = "" if left is None else f", about {_clock(left)} left"
    return Text(f"{_clock(now - progress.began)} so far{ahead}", style="dim")


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"

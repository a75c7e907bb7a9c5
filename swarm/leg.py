"""One process's turn at a run: from wherever the journal stands to a result, whatever happens."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from sandboxes.protocol import SandboxUnavailable
from segmenters.errors import BadInput, Stopped, SwarmError
from segmenters.source import Source
from swarm import report
from swarm.budget import Budget
from swarm.charter import STALE, State
from swarm.gate import Gate
from swarm.halting import Halt
from swarm.journal import Journal
from swarm.media import AnyMaterial
from swarm.options import Options
from swarm.result import Result
from swarm.roster import Roster
from swarm.secrecy import Secrets
from swarm.staffing import Staff
from workers.events import Emit, Event, Notice, PhaseBegan, Stepped

_END_STATES: dict[str, State] = {"failed": "failed", "stopped": "stopped"}


@dataclass
class Leg:
    journal: Journal
    options: Options
    source: Source
    material: AnyMaterial
    staff: Staff | None
    secrets: Secrets
    listen: Emit
    _warnings: set[str] = field(default_factory=set)

    async def run(self, work: Callable[["Leg"], Awaitable[Result]], halt: Halt) -> Result:
        """Raises BadInput, with the run stopped and resumable, if it shows only now."""
        # Were this leg killed, the last one's page would stand beside files that it never saw.
        with suppress(OSError):
            (self.journal.folder.path / report.NAME).unlink()
        try:
            result = await halt.watching(partial(work, self), self._reason_to_stop)
        except (Stopped, SandboxUnavailable) as error:
            result = Result(status="stopped", missing=(self.secrets.hidden(str(error)),))
        except BadInput as error:
            self._ended(Result(status="stopped", missing=(self.secrets.hidden(str(error)),)))
            again = f"swarm resume {self.journal.folder.handle}"
            raise BadInput(f"{error} To go on, give the mended option to: {again}") from None
        return self._ended(result)

    def emit(self, event: Event) -> None:
        if isinstance(event, PhaseBegan):
            self.gate.phase = event.phase
        elif isinstance(event, Notice):
            event = event.model_copy(update={"text": self.secrets.hidden(event.text)})
            if event.warning:
                if event.text in self._warnings:
                    return
                self._warnings.add(event.text)
        elif isinstance(event, Stepped):
            said = {name: getattr(event, name) for name in ("thought", "command", "output")}
            event = event.model_copy(
                update={name: text and self.secrets.hidden(text) for name, text in said.items()}
            )
        # An event is only an account. If the disk is full, the next reply stops the run.
        with suppress(Stopped):
            self.journal.record(event)
        self.listen(event)

    @cached_property
    def gate(self) -> Gate:
        journal, options = self.journal, self.options
        return Gate(
            journal.calls,
            Roster(journal.charter(), journal.record_agent),
            Budget(options.max_tokens, options.max_cost, journal.calls.committed()),
            self.emit,
            self.secrets.without_keys,
            journal.file.fact("leg"),
        )

    def _reason_to_stop(self) -> str | None:
        charter = self.journal.charter()
        if charter.timeout and time.time() - charter.began > charter.timeout:
            return f"The run reached its --timeout of {charter.timeout:g} seconds."
        asked: str | None = self.journal.file.fact("halt")
        return asked

    def _ended(self, result: Result) -> Result:
        folder = self.journal.folder
        result = result.model_copy(
            update={
                "run": folder.id,
                "folder": folder.path,
                "source": self.source.location,
                "task": self.options.task,
                "warnings": tuple(dict.fromkeys([*sorted(self._warnings), *result.warnings])),
                "usage": self.journal.calls.spent(),
            }
        )
        whole = result.model_copy(update={"outputs": (*result.outputs, report.NAME)})
        try:
            # The result is safe before the page is drawn, whatever then goes wrong.
            self._keep(whole)
        except Stopped as error:
            causes = result.missing if result.status == "stopped" else (str(error),)
            return result.model_copy(update={"status": "stopped", "missing": causes})
        if (fault := self._draw()) is None:
            return whole
        result = result.model_copy(update={"warnings": (*result.warnings, fault)})
        with suppress(Stopped):
            self._keep(result)
        return result

    def _keep(self, result: Result) -> None:
        state = _END_STATES.get(result.status, "completed")
        self.journal.folder.write("result.json", result)
        self.journal.end_leg("disbanded" if STALE in result.missing else state, result)

    def _draw(self) -> str | None:
        """Write the page, or say why it could not be."""
        folder = self.journal.folder
        try:
            from swarm.report.publishing import drawn, save

            # Only a model adds to the map after it is made.
            mapped = None if self.staff else self.material.topology
            save(drawn(self.journal, "html", mapped), folder.path / report.NAME)
        except Exception as error:
            why = str(error) if isinstance(error, SwarmError) else f"{error!r}."
            again = f"To try again: swarm report {folder.handle}"
            return self.secrets.hidden(f"{report.NAME} could not be drawn. {why} {again}")
        return None

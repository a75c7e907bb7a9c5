"""Charters for a program's own agents. Each has a journal, so that processes can share one."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from segmenters.errors import BadInput
from swarm import out_folder, run_index
from swarm.api.keywords import Location, spelt
from swarm.charter import OPEN, ROLES, Agent, Charter, Role
from swarm.journal import Journal
from swarm.options import listed
from swarm.roster import NotJoined, Roster
from swarm.run_folder import HOME, RunFolder
from swarm.upkeep import RunDetails, details, disband_if_abandoned


def create_charter(
    name: str,
    objective: str,
    *,
    roles: Sequence[Role] = ROLES,
    max_agents: int = 8,
    timeout: float | None = None,
) -> RunDetails:
    """Open a charter. It is `forming` until an agent joins, and disbanded at its timeout."""
    with _checked():
        charter = Charter(
            name=name,
            objective=objective,
            roles=tuple(dict.fromkeys(listed(roles))),
            max_agents=max_agents,
            timeout=timeout,
            began=time.time(),
        )
    if not (charter.name.strip() and charter.roles and charter.max_agents >= 1):
        raise BadInput("A charter needs a name, a role and a max_agents of 1 or more.")
    if charter.timeout is not None and not 0 < charter.timeout < float("inf"):
        raise BadInput(f"timeout can't be {timeout!r}. Give seconds above 0, or None.")
    folder = _free_folder()
    with out_folder.claimed(folder), Journal.drafted(folder) as draft:
        draft.file.note(charter=charter.model_dump(), only_charter=True)
    run_index.remember(folder.id, folder.path, str(Path.cwd()))
    with _opened(folder.path) as journal:
        return details(journal)


def join(charter: Location, agent: str, role: Role) -> RunDetails:
    """Put an agent on the roster. Raises SwarmFull if there is no room."""
    with _checked():
        joining = Agent(name=agent, role=role)
    if not joining.name.strip():
        raise BadInput("An agent needs a name.")
    with _changing(charter) as journal:
        roster = Roster(journal.charter(), lambda agent, joins: None)
        for present in journal.agents(present=True):
            roster.join(present)
        roster.join(joining)
        journal.record_agent(joining, joins=True)
        journal.enter("active")
        return details(journal)


def leave(charter: Location, agent: str) -> RunDetails:
    """Take an agent off the roster."""
    with _changing(charter) as journal:
        leaving = next((one for one in journal.agents(present=True) if one.name == agent), None)
        if leaving is None:
            raise NotJoined(f"{agent} has not joined.")
        journal.record_agent(leaving, joins=False)
        return details(journal)


def complete(charter: Location, *, failed: bool = False) -> RunDetails:
    """End a charter. The agents that are still on its roster leave."""
    with _changing(charter) as journal:
        for agent in journal.agents(present=True):
            journal.record_agent(agent, joins=False)
        journal.enter("failed" if failed else "completed")
        return details(journal)


def _free_folder() -> RunFolder:
    """A program may open many charters in one second, and ids are short."""
    while True:
        folder = RunFolder.chosen(None)
        try:
            folder.path.mkdir(parents=True)
        except FileExistsError:
            if HOME.is_dir():
                continue
            raise BadInput(f"{HOME} is not a folder. Move it away.") from None
        except OSError as error:
            raise BadInput(f"Can't make {folder.path}: {error.strerror}.") from None
        return folder


@contextmanager
def _opened(charter: Location) -> Iterator[Journal]:
    folder = RunFolder.find(spelt(charter), charters=True)
    if not folder.only_charter:
        raise BadInput(f"{folder.id} is a run, which keeps its own roster. See create_charter.")
    with Journal.opened(folder) as journal:
        yield journal


@contextmanager
def _changing(charter: Location) -> Iterator[Journal]:
    """One transaction, so that two processes can't both take the last place."""
    with _opened(charter) as journal:
        disband_if_abandoned(journal)
        with journal.file.together():
            if (state := journal.charter().state) not in OPEN:
                raise BadInput(f"The charter {journal.folder.id} is {state}. Create a new one.")
            yield journal


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        name, value = problem["loc"][0], problem["input"]
        raise BadInput(f"{name} can't be {value!r}. {problem['msg']}.") from None

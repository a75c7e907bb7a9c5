"""Why a run in which nothing failed still proves too little."""

from collections.abc import Iterator

from canon.decisions import Rewrite
from sandboxes.suite import SuiteRun
from segmenters.languages.catalog import language_for
from segmenters.text import PYTHON_SUFFIXES
from workers.judging.change import Change, listed
from workers.judging.roles import is_source
from workers.judging.tracebacks import error_of

NO_SANDBOX = (
    "No tests were run, because this run has no sandbox. "
    "Give --sandbox docker, or --sandbox local to run them on this machine."
)


def baseline_gap(baseline: SuiteRun) -> str | None:
    if baseline.setup_error:
        return (
            f"The tests of the untouched source can't be run ({_brief(baseline.setup_error)}). "
            "Say how with --setup, --test or --image."
        )
    if not baseline.finished:
        cause = f" ({cause})" if not baseline.cases and (cause := _brief(baseline.output)) else ""
        return (
            f"The tests of the untouched source did not run to their end{cause}, so there is no "
            "full baseline. Give a command that does with --test."
        )
    if not baseline.cases:
        return "No tests were found in the untouched source. Name the test command with --test."
    if not any(case.status == "passed" for case in baseline.cases):
        return "No test passes in the untouched source. Check --setup and --test."
    return None


def final_gaps(change: Change, run: SuiteRun) -> Iterator[str]:
    yield from run.caveats
    if run.setup_error:
        yield f"The tests of the changed source can't be run ({_brief(run.setup_error)})."
        return
    if not run.finished:
        yield "The tests of the changed source did not run to their end."
    if errors := sorted(case.id for case in run.cases if case.status == "error"):
        yield f"Some tests could not be set up or collected: {listed(errors)}."
    if not any(case.status == "passed" for case in run.cases):
        yield "No test passed on the changed source."
        return
    written = change.written.items()
    sources = [p for p, file in written if file and (is_source(p) or file.data.startswith(b"#!"))]
    loaded = set(run.loaded or ())
    watched = {language_for(path) for path in loaded} - {None}
    visible = [
        path
        for path in sources
        if run.loaded is not None and (path.endswith(".py") or language_for(path) in watched)
    ]
    yield from _untested(change, run)
    if unloaded := [path for path in visible if path not in loaded]:
        yield f"No passing test loads {listed(unloaded, 5)}, which a model changed."
    if unseen := sorted(set(sources) - set(visible) - loaded):
        yield f"It can't be seen whether a test loads {listed(unseen, 5)}, which a model changed."


def _untested(change: Change, run: SuiteRun) -> Iterator[str]:
    """Tests in one language say nothing of the program's changes in another."""
    passed = [case for case in run.cases if case.status == "passed"]
    # Nothing tells what a command of the user's own tests, if it gives only an exit code.
    if not run.itemised and any(not (case.file or case.suffixes) for case in passed):
        return
    kinds = {f"test{suffix}" for case in passed for suffix in case.suffixes}
    files = kinds | {case.file for case in passed if not case.suffixes}
    # Whatever else pytest collects, such as a document, holds Python.
    tested = {language_for(path) or "python" for path in files}
    mechanical = change.candidate.mechanical
    rewrites = {line.id for line in mechanical.lines if isinstance(line.decision, Rewrite)}

    def is_untested(path: str) -> bool:
        if (language := language_for(path)) or path.endswith(PYTHON_SUFFIXES):
            return (language or "python") not in tested
        return is_source(path) and not rewrites.isdisjoint(mechanical.touched.get(path, ()))

    if untested := [p for p in change.changed if p not in change.written and is_untested(p)]:
        yield f"No test ran in the language of {listed(untested, 5)}."


def _brief(text: str) -> str:
    return error_of(text).rstrip(".:")

"""Runs on real sources, whose reports are measured and pictured. The models are scripted."""

import json
import os
import re
import subprocess
import sys
import time

from swarm.demo.packages import fetch
from tests.loopback import Loopback
from tests.samples import DATA
from tests.swarm.runs.scenes import role_in
from tests.writers import NAMES, replied, retold
from workers.prose import stand_in

CODES_TASK = (
    "Give each ValidationError a machine-readable code, so that callers can tell failures apart "
    "without parsing messages. Give the helpers in utils.py clearer names."
)
_UTILS = "src/marshmallow/utils.py"
_FILE = re.compile(r'<file path="([^"]+)"[^>]*>\n(.*?)</file>', re.S)
_SLIP = ".lower()"
_CODES = {"Range": "out_of_range", "Length": "wrong_length", "Equal": "not_equal"}
_CODES |= {"Regexp": "no_match", "NoneOf": "forbidden", "Email": "invalid_email"}


def swarm(cwd, source, *options, model=None):
    """Gives the run's folder."""
    with Loopback(model) as server:
        chosen = ["--model", "openai:scripted"] if model else ["--offline"]
        command = [sys.executable, "-m", "swarm", source, *chosen, *options, "--json"]
        done = subprocess.run(command, cwd=cwd, env=os.environ | server.keys, capture_output=True)
    assert done.returncode == 0, done.stderr.decode() + done.stdout.decode()
    return json.loads(done.stdout)["folder"]


def marshmallow(cwd):
    options = ["--task", CODES_TASK, "--sandbox", "local", "--segment-tokens", "14000"]
    return swarm(cwd, fetch("marshmallow", "4.4.0"), *options, model=_coders)


def django_map(cwd):
    return swarm(cwd, fetch("django", "5.2.20"))


def django_rename(cwd):
    line = {"kind": "rename", "target": "django.core.exceptions:ImproperlyConfigured"}
    (cwd / "rename.jsonl").write_text(json.dumps(line | {"to": "ConfigurationError"}))
    return swarm(cwd, fetch("django", "5.2.20"), "--canon", "rename.jsonl")


def odyssey_map(cwd):
    return swarm(cwd, DATA / "odyssey-butler.txt")


def odyssey_retold(cwd):
    task = "Retell this as the story of a start-up."
    return swarm(cwd, DATA / "odyssey-butler.txt", "--task", task, model=_retellers)


def _coders(system, prompt):
    """Two workers want different names for one helper, and one first edit breaks a test."""
    time.sleep(len(prompt) / 40_000)
    answers = {"scope": _scope, "propose": _propose, "rule": _rule, "edit": _edit}
    return json.dumps(answers.get(role_in(system), lambda prompt: {"breaches": []})(prompt))


def _scope(prompt):
    rule = {"kind": "rule", "text": "A code is a lower-case string. Messages stay as they are."}
    return {
        "approach": "Add an optional code to ValidationError, and pass one wherever it is raised.",
        "decisions": [rule | {"only": ["src/**"]}],
        "segments": "some",
        "paths": ["src/marshmallow/*.py"],
    }


def _propose(prompt):
    def renamed(old, new, why):
        return {"kind": "rename", "target": f"{_UTILS}:{old}", "to": new, "why": why}

    parameter = {"kind": "add_parameter", "parameter": "code: str | None = None"}
    parameter |= {"target": "marshmallow.exceptions:ValidationError.__init__"}
    wishes = {
        "class ValidationError(MarshmallowError):": parameter | {"why": "It carries the code."},
        "def ensure_text_type(": renamed("ensure_text_type", "to_str", "It converts."),
        "utils.ensure_text_type(value)": renamed("ensure_text_type", "as_text", "It is shorter."),
        "def callable_or_raise(": renamed("callable_or_raise", "require_callable", "A verb."),
        "def is_aware(": renamed("is_aware", "has_timezone", "Aware of what?"),
    }
    text = "".join(body for _, body in _FILE.findall(prompt))
    is_first = '"kind": "rename"' not in prompt and '"kind": "add_parameter"' not in prompt
    said = [{"decision": wish, "quote": quote} for quote, wish in wishes.items() if quote in text]
    marks = ("class Range(Validator", "def make_error(", "self.kwargs = kwargs\n        super")
    work = "Pass a code with each error." if any(mark in text for mark in marks) else ""
    return {"proposals": said if is_first else [], "work": work}


def _rule(prompt):
    rulings = []
    for docket in re.split(r"^# Docket ", prompt, flags=re.M)[1:]:
        winner = re.search(r"Option (\d+)(?:(?!Option ).)*to_str", docket, re.S)
        reason = "It returns a str, and to_str says so." if winner else ""
        accept = [int(winner[1]) if winner else 1] if "Option 1" in docket else []
        rulings.append({"docket": int(docket.split(":")[0]), "accept": accept, "reason": reason})
    return {"rulings": rulings}


def _edit(prompt):
    edits = []
    for path, text in _FILE.findall(prompt):
        changes = _changes(path.rpartition("/")[2], text)
        edits += [{"path": path, "search": old, "replace": new} for old, new in changes]
    return {"edits": edits, "summary": "Passed the codes."}


def _changes(name, text):
    if name == "exceptions.py" and "self.code" not in text:
        yield "self.kwargs = kwargs", "self.code = code\n        self.kwargs = kwargs"
    if name == "fields.py" and "return ValidationError(msg)" in text:
        yield "return ValidationError(msg)", "return ValidationError(msg, code=key)"
    for validator, code in _CODES.items() if name == "validate.py" else ():
        body = re.search(rf"^class {validator}\(.*?(?=^class )", text, re.M | re.S)
        if body and "code=" not in body[0]:
            slip = _SLIP if validator == "NoneOf" else ""
            coded = rf'\1{slip}, code="{code}")'
            yield body[0], re.sub(r"(raise ValidationError\(.*)\)", coded, body[0])
    if name == "validate.py" and f"{_SLIP}, code" in text:
        yield f"{_SLIP}, code", ", code"


def _retellers(system, prompt):
    role = role_in(system)
    if role == "rewrite":
        return replied((key, retold(text)) for key, text in stand_in.rewrites(prompt).items())
    terms = [{"kind": "term", "target": old, "to": new} for old, new in NAMES.items()]
    numbers = re.findall(r'^<question number="(\d+)">', prompt, re.M)
    fine = [{"question": int(n), "fine": True, "reason": "It reads well."} for n in numbers]
    answers = {
        "scope": {"decisions": terms, "segments": "all"},
        "propose": {"proposals": [], "work": "Retell it."},
        "rule": _rule(prompt),
        "proofread": {"answers": fine, "faults": []},
    }
    return json.dumps(answers[role])

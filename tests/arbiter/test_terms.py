"""What the arbiter is shown of a book's terms."""

import re

import anyio

from arbiter.barrier import settle
from arbiter.dockets import Docket, draw_up
from arbiter.ledger import Ledger, Motion
from arbiter.rulings import Bench
from canon.decisions import Term
from segmenters.text import estimate_tokens
from tests.models import asker_of
from tests.workers.prose.runs import canon_of, material_of

TEXT = "Ajax fell at Troy.\n\nThe other Ajax drowned.\n\nHector fell too.\n"
GREAT = Term(target="Ajax", to="Al", sense="the son of Telamon")
GREAT_AGAIN = Term(target="Ajax", to="Bert", sense="the one who fell at Troy")
HECTOR = Term(target="Hector", to="Hal")


def dockets_of(proposed, in_force=()):
    ledger = Ledger.opened(material_of(TEXT).untouched(), canon_of(in_force))
    return draw_up([Motion(term, (f"s{n}",)) for n, term in enumerate(proposed)], (), ledger)


def test_senses_of_one_word_are_ruled_on_together_however_they_are_worded():
    ajax, hector = dockets_of([GREAT, HECTOR, GREAT_AGAIN])
    assert ajax.subject == "the rendering of “Ajax”"
    assert {motion.decision for motion in ajax.options} == {GREAT, GREAT_AGAIN}
    assert "one term in force for each meaning" in ajax.notes[0]
    assert not hector.notes


def test_a_new_sense_is_shown_beside_those_in_force():
    (docket,) = dockets_of([GREAT_AGAIN], [GREAT, HECTOR])
    assert [item.original for item in docket.in_force] == [GREAT]
    assert docket.notes


def test_every_name_given_out_is_shown_when_the_canon_is_too_long_to_show():
    terms = [
        Term(target=f"Old{n}", to=f"New{n}", note="he; " + "one of a large cast, " * 8)
        for n in range(350)
    ]
    material, prompts = material_of(TEXT), []

    def answer(request):
        prompts.append(request.prompt)
        return '{"rulings": [{"docket": 1}]}'

    bench = Bench("Retell it.", "", material, asker_of(answer))
    anyio.run(bench.rule, [Docket("Hector")], Ledger.opened(material.untouched(), canon_of(terms)))
    (prompt,) = prompts
    assert prompt.count('"note"') < len(terms)
    assert all(f'"{t.to}"' in prompt or f"{t.target} → {t.to}\n" in prompt for t in terms)


def accepting(request):
    options = [re.findall(r"(?m)^Option (\d+)", text) for text in request.prompt.split("# Docket ")]
    return {"rulings": [{"docket": n, "accept": found} for n, found in enumerate(options) if n]}


def test_more_senses_than_a_prompt_holds_are_all_settled_in_prompts_that_fit():
    terms = [Term(target="Ajax", to=f"Al{n}", sense=f"the ruler of land {n}") for n in range(200)]
    material = material_of(TEXT)
    asker = asker_of(accepting, context_tokens=8192, output_tokens=2048)
    ledger = Ledger.opened(material.untouched(), canon_of(terms[:160]))
    dockets = dockets_of(terms[160:], terms[:160])
    outcome = anyio.run(settle, dockets, ledger, Bench("Retell it.", "", material, asker), 1)
    assert (len(outcome.ledger.placed), outcome.gaps) == (200, [])
    sizes = [estimate_tokens(sent.system + sent.prompt) for sent in asker.model.requests]
    assert len(sizes) > 1
    assert max(sizes) <= asker.prompt_tokens

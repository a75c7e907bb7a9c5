"""One book has one apostrophe, whichever its writers typed."""

import pytest

from canon.decisions import Rule, Term
from tests.models import FakeModel
from tests.workers.prose.runs import material_of, plan_of, run
from tests.writers import BookModel
from workers.model import Reply
from workers.prose.apostrophes import alike
from workers.prose.brief import Brief

USUAL = "It’s Jove’s, and he’d say it isn’t, but we’re sure they’ve seen it. " * 5


def delivered(rewrite, *decisions, usual=USUAL, written=None, task="Retell it."):
    material = material_of({"a.md": usual, "b.md": "O'Neil came."})
    first, second = (paragraph.id for paragraph in material.book.paragraphs)
    brief = Brief(plan_of(material, decisions, task), material)
    return alike(brief, {first: written or usual, second: rewrite})[second]


@pytest.mark.parametrize(
    ("rewrite", "expected"),
    [
        ("Wade's men can't—won't (he's sure).", "Wade’s men can’t—won’t (he’s sure)."),
        ("<i1>Wade's</i1> end, l'été.", "<i1>Wade’s</i1> end, l’été."),
        ("He said 'so it's over' twice.", "He said 'so it’s over' twice."),
        ("O'Neil won't.", "O'Neil won’t."),
    ],
)
def test_a_rewrite_takes_the_books_apostrophe_except_where_its_source_differs(rewrite, expected):
    assert delivered(rewrite) == expected


@pytest.mark.parametrize(
    "rewrite",
    [
        "A pole of 6'2, in '99.",
        "He said <i1>'go home'</i1>.",
        "'집에 가라'고",
        "Call print(b'hello world') with N'old'.",
        "See example.org/wiki/Hell's, or https://x.org/McDonald's上.",
    ],
)
def test_quotation_marks_code_and_addresses_stay(rewrite):
    assert delivered(rewrite) == rewrite


def test_a_book_with_straight_ones_keeps_those():
    rewrite = "Wade’s word was ‘go’, <i1>’tis so</i1>, 他说‘回家吧’然后."
    assert delivered(rewrite, usual=USUAL.replace("’", "'")) == rewrite.replace("e’s", "e's")


@pytest.mark.parametrize(
    "asked",
    [
        Term(target="Jove", to="Joe's Diner"),
        Rule(text="Only what a typewriter has.", only=("b.md",)),
        Rule(text="Chapter 2 has straight apostrophes."),
    ],
)
def test_what_the_canon_asks_for_is_not_undone(asked):
    assert delivered("Joe's Diner", asked) == "Joe's Diner"


def test_nor_is_what_the_task_asks_for():
    assert delivered("It's", task="Use straight quotes in chapter 2.") == "It's"
    assert delivered("It's", written=USUAL.replace("’", "'")) == "It's"


def test_the_delivered_book_has_one_kind():
    writer = BookModel()

    async def careless(request):
        reply = await writer.complete(request)
        return Reply(text=reply.text.replace("boat’s", "boat's"))

    source = "Jove’s son met Jove’s wife.\n\nThen Jove tore his boat’s sail.\n"
    result = run(source, [Term(target="Jove", to="Zeus")], FakeModel(careless))
    assert result.clean
    assert any("boat's" in text for text in result.draft.texts.values())
    assert result.text == source.replace("Jove", "Zeus")

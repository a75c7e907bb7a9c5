"""One book has one apostrophe, whichever its writers typed."""

import pytest

from canon.decisions import Term
from tests.models import FakeModel
from tests.workers.prose.runs import material_of, run
from tests.writers import BookModel
from workers.model import Reply
from workers.prose.apostrophes import alike

USUAL = "It’s Jove’s, and he’d say it isn’t, but we’re sure they’ve seen it. " * 5


def delivered(usual, source, rewrite):
    book = material_of(f"{usual}\n\n{source}\n").book
    first, second = (paragraph.id for paragraph in book.paragraphs)
    return alike(book, {first: usual, second: rewrite})[second]


@pytest.mark.parametrize(
    ("rewrite", "expected"),
    [
        ("Wade's men can't.", "Wade’s men can’t."),
        ("The suitors' fo'c's'le.", "The suitors’ fo’c’s’le."),
        ("The <i1>Exit</i1>'s end, l'été.", "The <i1>Exit</i1>’s end, l’été."),
        ("He said 'it's over' twice.", "He said 'it’s over' twice."),
        ("A pole of 6'2, in '99.", "A pole of 6'2, in '99."),
        ("O'Neil won't.", "O'Neil won’t."),
    ],
)
def test_a_rewrite_takes_the_books_apostrophe_except_where_its_source_differs(rewrite, expected):
    assert delivered(USUAL, "O'Neil came.", rewrite) == expected


def test_a_book_with_straight_ones_keeps_those():
    rewrite = "Wade’s word was ‘go’ then."
    assert delivered(USUAL.replace("’", "'"), "Go.", rewrite) == "Wade's word was ‘go’ then."


def test_a_task_that_changes_the_apostrophe_is_not_undone():
    book = material_of(USUAL).book
    texts = {book.paragraphs[0].id: USUAL.replace("’", "'")}
    assert alike(book, texts) == texts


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

import pytest

import swarm
from canon.decisions import Rename, Rule, Term
from segmenters.errors import BadInput
from tests.samples import DATA
from tests.workers.prose.runs import canon_of, material_of, run
from tests.writers import BookModel, needs_books
from workers.prose import stand_in
from workers.prose.checking import check_book

ZEUS = Term(target="Jove", to="Zeus")
WRAPPED = (
    "It was late in the day when the ship came in, and so the noble son of\r\n"
    "Saturn looked down on the  harbour and the town, for it is the way of\r\n"
    "Jove to see all that is done there, as Ajax knew.\r\n"
)


def test_no_other_byte_changes():
    term = Term(target="Jove", to="Zeus", aliases={"son of Saturn": "heir of Kronos"})
    result = run(WRAPPED.encode("utf-16"), [term])
    expected = WRAPPED.replace("son", "heir").replace("Saturn", "Kronos").replace("Jove", "Zeus")
    assert result.data == expected.encode("utf-16")
    assert result.clean
    (file,) = result.verdict.files
    assert (file.path, file.decisions, file.codemod, file.model) == (
        "book.txt",
        ("d1",),
        True,
        None,
    )


def test_a_sense_is_never_guessed():
    result = run(WRAPPED.encode(), [ZEUS, Term(target="Ajax", to="Aias", sense="the greater")])
    assert "as Ajax knew" in result.text
    (doubt,) = result.verdict.uncertain
    assert (doubt.path, doubt.line, doubt.decision) == ("book.txt", 3, "d2")


def test_a_plural_is_left_and_named():
    result = run(
        "Open a workspace. All the workspaces close.\n", [Term(target="workspace", to="area")]
    )
    assert result.text == "Open a area. All the workspaces close.\n"
    assert "“workspaces” may be a form" in result.verdict.uncertain[0].reason
    assert any("“a” or “an”" in warning for warning in result.verdict.warnings)


def test_only_and_skip_choose_files():
    files = dict.fromkeys(("a.md", "old/b.md"), "Ask Jove, not `Jove`.\n")
    result = run(files, [Term(target="Jove", to="Zeus", skip=("old/**",))])
    assert result.medium.deliverables(result.draft) == {
        "output/a.md": b"Ask Zeus, not `Jove`.\n",
        "output/old/b.md": b"Ask Jove, not `Jove`.\n",
    }
    assert result.clean


def test_what_a_person_should_know_is_a_warning():
    terms = [ZEUS, Term(target="Hector", to="Hektor"), Term(target="Ship", to="Boat")]
    result = run(WRAPPED.encode(), terms)
    assert result.clean
    absent, lower = result.verdict.warnings
    assert "“Hector” (d2)" in absent
    assert "“ship” (d3, 1×)" in lower


def test_a_rule_takes_a_model():
    assert (
        "d2 is a rule" in run(WRAPPED.encode(), [ZEUS, Rule(text="Be brief.")]).verdict.missing[0]
    )


def test_check_finds_leftovers_with_their_lines():
    book = material_of(WRAPPED.encode()).book
    ajax = Term(target="Ajax", to="Aias", sense="the greater")
    audit = check_book(book, canon_of([ZEUS, ajax, Rule(text="Be brief.")]))
    assert [(found.place, found.decision) for found in audit.violations] == [("book.txt:3", "d1")]
    assert [found.decision for found in audit.uncertain] == ["d2"]
    assert any("d3 is a rule" in sentence for sentence in audit.unchecked)


def test_check_passes_a_swap_and_says_that_it_cannot_tell():
    swap = [Term(target="Jove", to="Ajax"), Term(target="Ajax", to="Jove")]
    audit = check_book(material_of(WRAPPED.encode()).book, canon_of(swap))
    assert not audit.violations
    assert "“Jove” is also a rendering, in d2" in audit.unchecked[0]


def test_check_doubts_a_misspelt_name():
    book = material_of("So Otis Vance came. Then Otis Vanse went to a Dance.\n").book
    (doubt,) = check_book(book, canon_of([Term(target="Ulysses", to="Otis Vance")])).uncertain
    assert "“Vanse”" in doubt.reason


def test_a_decision_about_code_is_refused():
    rename = Rename(target="Jove", to="Zeus")
    with pytest.raises(BadInput, match="d1: `rename` is a decision about code"):
        run(WRAPPED.encode(), [rename])
    with pytest.raises(BadInput, match="this source is a book"):
        check_book(material_of(WRAPPED.encode()).book, canon_of([rename]))


@needs_books
@pytest.mark.parametrize(
    ("name", "one", "other"),
    [("candide-fr.txt", "Martin", "Cacambo"), ("art-of-war-zh.txt", "孫子", "吳王")],
)
def test_a_real_book_swapped_twice_is_itself(name, one, other):
    source, swap = (
        (DATA / name).read_bytes(),
        [Term(target=one, to=other), Term(target=other, to=one)],
    )
    there = run({name: source}, swap)
    assert there.clean
    assert there.data != source
    assert run({name: there.data}, swap).data == source


def test_two_names_may_share_a_rendering_and_a_doubled_one_is_reported():
    terms = [Term(target=name, to="Athene") for name in ("Minerva", "Pallas")]
    result = run("Minerva spoke, and Pallas left.\n\nSo said Pallas Minerva.\n", terms)
    assert result.clean
    assert result.text.startswith("Athene spoke, and Athene left.")
    assert "twice in a row, at book.txt:3" in result.verdict.warnings[0]


def test_a_warning_names_the_very_line_and_quotes_it():
    terms = [Term(target=name, to="Athene") for name in ("Minerva", "Pallas")]
    lines = ["Minerva came down from the hill, and all of the men who were there saw her come"] * 3
    lines += ["and cried to Pallas Minerva that they had never in all their days at sea yet seen"]
    doubled, article = run("\n".join([*lines, "a Pallas so tall.\n"]), terms).verdict.warnings
    assert "book.txt:4 (“Athene Athene”)." in doubled
    assert "book.txt:5 (“a Athene”)." in article


def test_a_raised_number_is_no_part_of_a_name_and_a_rendering_may_end_in_a_number():
    result = run("Jove¹ met Mars.\n", [ZEUS, Term(target="Mars", to="Mars2")])
    assert result.clean
    assert result.text == "Zeus¹ met Mars2.\n"


@pytest.mark.parametrize(
    ("first", "status"),
    [
        ("Rom,Hellas,Vater", "unverified"),
        ("Rom,Hellas", "verified"),
        ("Jove,Zeus,Jupiter", "verified"),
        ("source,to,aliases\nRom,Hellas,Vater", "verified"),
    ],
)
def test_aliases_under_what_may_be_a_header_verify_nothing(tmp_path, first, status):
    book, names = tmp_path / "book.txt", tmp_path / "names.csv"
    names.write_text(f"{first}\nMinerva,Athena\n")
    book.write_text("Jove and Minerva came.\n")
    result = swarm.run(book, canon=names, offline=True, out=tmp_path / "run")
    assert result.status == status
    assert any("row 1 may be a header" in text for text in result.missing) == (status != "verified")


def test_the_stand_in_changes_a_name_across_tags_and_leaves_code():
    model = BookModel(stand_in.reply)
    result = run({"a.md": "**J**ove typed `Jove` for *old* Jove.\n"}, [ZEUS], model)
    assert result.clean
    assert result.text == "**Z**eus typed `Jove` for *old* Zeus.\n"

import pytest

from canon.decisions import Term
from canon.glossary import read_glossary
from segmenters.errors import BadInput

PAIRS = [("Ulysses", "Odysseus"), ("Phaeacians", "Phäaken")]


def read(tmp_path, content):
    path = tmp_path / "names.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_glossary(path)


@pytest.mark.parametrize(
    "content",
    [
        "Ulysses,Odysseus\nPhaeacians,Phäaken",
        "\ufefftarget,to\r\nUlysses,Odysseus\r\nPhaeacians,Phäaken\r\n",
        "Source;Target\rUlysses;Odysseus\r;\rPhaeacians;Phäaken\r".encode("cp1252"),
        "Term\tTranslation\nUlysses\tOdysseus\nPhaeacians\tPhäaken\n".encode("utf-16"),
        "sep=;\nEnglish;German\nUlysses;Odysseus\nPhaeacians;Phäaken\n",
        "en,de\nUlysses,Odysseus\nPhaeacians,Phäaken\n",
        'My names,,\n,,\nNo.,New name,Old name\n1, "Odysseus",Ulysses \n2,Phäaken,Phaeacians\n',
        ",Ulysses,Odysseus,,\n,Phaeacians,Pha\u0308aken,,\n,Ulysses,Odysseus,,\n",
    ],
)
def test_glossaries_as_they_are_saved(tmp_path, content):
    lines = read(tmp_path, content).lines
    assert [line.decision for line in lines] == [Term(target=a, to=b) for a, b in PAIRS]


def test_every_column(tmp_path):
    content = (
        "source,to,aliases,forms,sense,note,skip\n\n"
        'Ajax,Aias,"Aiax; son of Telamon = Telamonier","Aiantes, Aiant",big,"he, tall",a.md\n'
    )
    (line,) = read(tmp_path, content).lines
    assert line.origin.endswith("names.csv, row 3")
    assert line.decision == Term(
        target="Ajax",
        to="Aias",
        aliases={"Aiax": None, "son of Telamon": "Telamonier"},
        forms=("Aiantes", "Aiant"),
        sense="big",
        note="he, tall",
        skip=("a.md",),
    )


def test_lists_do_not_decide_the_separator(tmp_path):
    (line,) = read(tmp_path, "Jove,Zeus,Jupiter;Kronion;Thunderer\n").lines
    assert line.decision.aliases == ("Jupiter", "Kronion", "Thunderer")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Jove,Zeus\nUlysses,\n", "row 2: “Ulysses” has no rendering"),
        ("Jove,Zeus\n,Hera\n", "row 2: the term is missing"),
        ("source,to\nJove,Zeus, the king\n", "row 2: it has more cells"),
        ('Jove,Zeus\n"Juno,Hera\nMars,Ares\n', "row 2: a quotation mark is not closed"),
        ("Jove,#N/A\n", "row 1: #N/A is a spreadsheet's error"),
        ("term,ours,note\nJove,Zeus,he\n", "row 1 looks like a header"),
        ("Roman name,Greek name,Parent\nMinerva,Athena,Jove\n", "row 1 looks like a header"),
        ("Jove,Zeus,he\n", "row 1: the third column holds aliases"),
        (b"PK\x03\x04\x14\x00", "save it as “CSV UTF-8”"),
    ],
)
def test_a_bad_glossary_names_its_row(tmp_path, content, message):
    with pytest.raises(BadInput, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("content", ["AI,KI\nship,Schiff\n", "ship,Schiff\nold,alt\n"])
def test_a_row_of_terms_is_not_taken_for_a_header(tmp_path, content):
    assert len(read(tmp_path, content).lines) == 2


@pytest.mark.parametrize("content", ["", "source,to\n"])
def test_a_glossary_with_no_terms_is_an_empty_canon(tmp_path, content):
    assert read(tmp_path, content).lines == ()


def test_a_missing_file(tmp_path):
    with pytest.raises(BadInput, match="can't be read"):
        read_glossary(tmp_path / "absent.csv")

"""An old name in text that is never rewritten is a doubt if readers see it, else a warning."""

import pytest

from canon.decisions import Rule, Term
from segmenters.prose import read_book
from tests.segmenters.prose import books
from tests.segmenters.prose.books import R, W, docx, epub, field, members_of, para, zipped
from tests.trees import snapshot_of
from tests.workers.prose.runs import canon_of, material_of, run
from tests.writers import BookModel, replied
from workers.prose import stand_in
from workers.prose.checking import check_book
from workers.prose.material import BookMaterial

OTIS = Term(target="Ulysses", to="Otis")
HOME = "Ulysses came home.\n\n"


def in_epub(body="", old=b"", new=b""):
    members = members_of(epub({"a": f"<p>{HOME}</p>{body}"}))
    return {"a.epub": zipped({name: data.replace(old, new) for name, data in members.items()})}


def in_docx(*runs, comment=""):
    members = members_of(docx(para(books.run(HOME), *runs)))
    link = f'<Relationship Id="c" Type="{R}/comments" Target="comments.xml"/></Relationships>'
    listing = "word/_rels/document.xml.rels"
    members[listing] = members[listing].replace(b"</Relationships>", link.encode())
    members["word/comments.xml"] = f'<w:comments xmlns:w="{W}">{para(comment)}</w:comments>'
    return {"a.docx": zipped(members)}


SHOWN = {
    "an EPUB's title": in_epub(old=b"<dc:title>T", new=b"<dc:title>Ulysses"),
    "a poem in pre": in_epub("<pre>Sing of Ulysses,\n  far from home</pre>"),
    "a CDATA section": in_epub("<p>See <![CDATA[Ulysses]]> now</p>"),
    "a hyphenated word": {"a.txt": HOME + "It was old Ulys-\nses who came.\n"},
    "a note's number": {"a.txt": HOME + "It was old Ulysses2 who came.\n"},
    "a path": {"a.md": HOME + "Open /home/Ulysses/notes and/or Ulysses/Ajax.\n"},
    "a file's name": in_docx(books.run("Open Ulysses.txt now.")),
    "a drawing": in_epub("<p>See <svg><text>Ulysses</text></svg></p>"),
    "a field": in_docx(field("REF h", books.run("Uly") + books.run("sses", "<w:b/>"))),
    "a comment": in_docx(comment=books.run("Ask Uly") + books.run("sses.")),
    "a wiki link": {"a.md": HOME + "See [[Ulysses]].\n"},
    "a container's title": {"a.md": HOME + ":::tip Ask Ulysses\nDo.\n:::\n"},
    "a MyST title": {"a.md": HOME + "```{admonition} Ask Ulysses\nDo.\n```\n"},
    "a term": {"a.rst": HOME + "See :term:`Ulysses`.\n"},
    "the default role": {"a.rst": HOME + "See `Ulysses`.\n"},
    "a substitution": {"a.rst": HOME + ".. |hero| replace:: old\n   Ulysses\n"},
    "a CSV table": {"a.rst": HOME + ".. csv-table::\r\n\r\n   Ulysses, king\r\n"},
    "a toctree's title": {"a.rst": HOME + ".. toctree::\n\n   On Ulysses <hero>\n"},
    "an included file": {"a.rst": HOME + ".. include:: b.inc\n", "b.inc": "On Ulysses.\n"},
    "a field's name": {"a.rst": HOME + "Cast\n\n:Ulysses: the king\n"},
}
KEPT = {
    "an EPUB's description": in_epub(
        old=b"<dc:language>", new=b"<dc:description>On Ulysses</dc:description><dc:language>"
    ),
    "an EPUB's image": in_epub('<p><img src="u.png" alt="Old Ulysses"/></p>'),
    "code in pre": in_epub("<pre>Ulysses = 1</pre>"),
    "a colophon": in_epub('<section epub:type="colophon"><p>Ulysses, in oil</p></section>'),
    "a deletion": in_docx("<w:del><w:r><w:delText>Ulysses</w:delText></w:r></w:del>"),
    "a picture": in_docx('<w:r><w:drawing><w:docPr descr="Ulysses"/></w:drawing></w:r>'),
    "front matter": {"a.md": "---\ntitle: Ulysses\n---\n\n" + HOME},
    "an image": {"a.md": HOME + "![Old Ulysses](u.png)\n"},
    "code in a note": {"a.rst": HOME + ".. note:: Type::\n\n      Ulysses = 1\n"},
    "a link's target": {"a.rst": HOME + "See `him <Ulysses.html>`_ and ``Ulysses``.\n"},
    "a settings file": {"a.md": HOME, "mkdocs.yml": "site_name: Ulysses\n"},
}


@pytest.mark.parametrize("files", SHOWN.values(), ids=SHOWN)
def test_an_old_name_that_readers_see_is_uncertain(files):
    result = run(files, [OTIS])
    assert [(one.check, one.decision) for one in result.verdict.uncertain] == [("leftover", "d1")]
    assert not result.verdict.violations
    assert len(check_book(read_book(result.draft.snapshot), canon_of([OTIS])).uncertain) == 1


@pytest.mark.parametrize("files", KEPT.values(), ids=KEPT)
def test_an_old_name_in_what_is_no_prose_is_a_warning(files):
    result = run(files, [OTIS])
    assert result.clean
    (warning,) = result.verdict.warnings
    assert warning.startswith("Old names stay in")


def test_the_place_is_named_after_a_rewrite_by_a_model_too():
    result = run(material_of(SHOWN["a term"]), [OTIS], BookModel())
    assert [one.place for one in result.verdict.uncertain] == ["a.rst:3"]


def test_a_name_that_was_changed_everywhere_is_not_reported():
    pages = {"a": "<h1>Ulysses</h1><p>Uly<i>sses</i> &amp; Ulysses’ son.</p>"}
    for files in ({"a.epub": epub(pages, [("a.xhtml", "Ulysses")])}, in_docx()):
        result = run(files, [OTIS])
        assert result.clean
        assert not result.verdict.warnings


TWO = epub(
    {
        "a": '<h1 epub:type="z3998:roman">I</h1><p lang="en">Ulysses <i lang="la">est</i>.</p>',
        "b": "<h1>Ulysses again</h1><p>He came.</p>",
    },
    [("a.xhtml", "I"), ("b.xhtml", "Ulysses again")],
)


@pytest.mark.parametrize("chosen", ["by --include", "by the rule"])
def test_a_page_that_is_translated_alone_changes_no_other_language(chosen):
    def write(request):
        german = {"p1": "Eins", "p2": "Otis <i1>est</i1> hier."}
        return replied((key, german[key]) for key in stand_in.sources(request.prompt))

    snapshot = snapshot_of({"a.epub": TWO})
    book = read_book(snapshot, lambda path: chosen == "by the rule" or "b.xhtml" not in path)
    only = {"only": ("a.xhtml",)} if chosen == "by the rule" else {}
    canon = [OTIS.model_copy(update=only), Rule(text="Translate.", language="German", **only)]
    result = run(BookMaterial(book, 24_000), canon, BookModel(write))
    old, new = members_of(TWO), members_of(result.data)
    assert result.clean
    assert not result.verdict.warnings
    assert b"<dc:language>en</dc:language><dc:language>de</dc:language>" in new["b/book.opf"]
    assert b'<h1>Eins</h1><p lang="de">Otis <i lang="la">' in new["b/a.xhtml"]
    assert b'lang="en"' not in new["b/a.xhtml"]
    assert new["b/b.xhtml"] == old["b/b.xhtml"]
    assert all(b'lang="de"' not in new[name] for name in ("b/nav.xhtml", "b/toc.ncx"))

"""Small books in every format, and ways to change them."""

import io
import re
import zipfile

import pytest

from segmenters.prose import read_book, replace_spans, write_book
from segmenters.snapshot import File, Snapshot
from tests.samples import DATA
from tests.trees import snapshot_of

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
HEAD = '<?xml version="1.0" encoding="utf-8"?>\n'


def book_of(name, content):
    return read_book(snapshot_of({name: content}))


def shared_snapshot(name):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not among the sample books")
    return Snapshot({name: File((DATA / name).read_bytes())})


def texts(book):
    return [paragraph.text for paragraph in book.paragraphs]


def data_of(written):
    (file,) = written.snapshot.values()
    return file.data


def rewritten(book, changes, language=None):
    """The book's bytes with the paragraphs that have these texts rewritten."""
    assert set(changes) <= set(texts(book))
    rewrites = {p.id: changes[p.text] for p in book.paragraphs if p.text in changes}
    written = write_book(book, rewrites, language)
    assert not written.refused, written.warnings
    return data_of(written)


def replaced(book, old, new):
    pattern = re.compile(r"\s".join(map(re.escape, old.split())))
    spans = {p.id: [(*m.span(), new) for m in pattern.finditer(p.plain)] for p in book.paragraphs}
    return data_of(replace_spans(book, spans))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6)), content, method)
    return buffer.getvalue()


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def page(body, title="Page"):
    return (
        f'{HEAD}<html xmlns="http://www.w3.org/1999/xhtml" lang="en" xml:lang="en" '
        'xmlns:epub="http://www.idpf.org/2007/ops">'
        f"<head><title>{title}</title></head><body>\n{body}\n</body></html>"
    )


def epub(pages, contents=(), extra=None):
    """`pages` maps names to bodies, in spine order; `contents` lists (href, label)."""
    items = "".join(
        f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>'
        for name in sorted(pages)
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in pages)
    links = "".join(f'<li><a href="{href}">{label}</a></li>' for href, label in contents)
    points = "".join(
        f'<navPoint id="n{n}"><navLabel><text>{label}</text></navLabel>'
        f'<content src="{href}"/></navPoint>'
        for n, (href, label) in enumerate(contents)
    )
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": f'{HEAD}<container version="1.0" '
            'xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile '
            'full-path="b/book.opf" media-type="application/oebps-package+xml"/>'
            "</rootfiles></container>",
            "b/book.opf": f'{HEAD}<package xmlns="http://www.idpf.org/2007/opf" version="3.0" '
            'unique-identifier="id"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
            '<dc:identifier id="id">x</dc:identifier><dc:title>T</dc:title>'
            "<dc:language>en</dc:language>"
            '<meta property="dcterms:modified">2020-01-01T00:00:00Z</meta></metadata>'
            f'<manifest>{items}<item id="nav" href="nav.xhtml" properties="nav" '
            'media-type="application/xhtml+xml"/><item id="ncx" href="toc.ncx" '
            'media-type="application/x-dtbncx+xml"/></manifest>'
            f'<spine toc="ncx">{spine}</spine></package>',
            "b/nav.xhtml": page(f'<nav epub:type="toc"><ol>{links}</ol></nav>'),
            "b/toc.ncx": f'{HEAD}<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" '
            'version="2005-1" xml:lang="en"><head><meta name="dtb:uid" content="x"/></head>'
            f"<docTitle><text>T</text></docTitle><navMap>{points}</navMap></ncx>",
            **{f"b/{name}.xhtml": page(body) for name, body in pages.items()},
            **(extra or {}),
        }
    )


def run(text, style=""):
    space = ' xml:space="preserve"' if text != text.strip() else ""
    return f"<w:r>{f'<w:rPr>{style}</w:rPr>' if style else ''}<w:t{space}>{text}</w:t></w:r>"


def para(*runs, style=""):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}{''.join(runs)}</w:p>"


def field(code, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{result}{end}"


def docx(body, footnote="", header=""):
    def part(root, inner):
        return f'{HEAD}<w:{root} xmlns:w="{W}" xmlns:r="{R}">{inner}</w:{root}>'

    def links(targets):
        rows = (f'<Relationship Id="{k}" Type="{R}/{k}" Target="{v}"/>' for k, v in targets.items())
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'{HEAD}<Relationships xmlns="{space}">{"".join(rows)}</Relationships>'

    kinds = {name: name for name in ("styles", "footnotes", "header")}
    types = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="application/'
        f'vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>'
        for name, kind in {**kinds, "document": "document.main"}.items()
    )
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in {"Titre1": "heading 1", "TM1": "toc 1", "Src": "Source Code"}.items()
    )
    section = '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>'
    return zipped(
        {
            "[Content_Types].xml": f'{HEAD}<Types xmlns="http://schemas.openxmlformats.org/'
            'package/2006/content-types"><Default Extension="rels" ContentType="application/'
            f'vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
            "_rels/.rels": links({"officeDocument": "word/document.xml"}),
            "word/_rels/document.xml.rels": links({name: f"{name}.xml" for name in kinds}),
            "word/document.xml": part("document", f"<w:body>{body}{section}</w:body>"),
            "word/styles.xml": part("styles", styles),
            "word/footnotes.xml": part(
                "footnotes", f'<w:footnote w:id="2">{footnote or para()}</w:footnote>'
            ),
            "word/header.xml": part("hdr", header or para()),
        }
    )


TEXT = """\
CHAPTER I

Ulysses came home by night, and the old dog knew him at the gate,
though nobody else in the house did.[1] He was the son of Laertes
and had been _twenty years_ away from the island.

    The wine-dark sea was wide,
    And Ulysses was far from home,
      With no ship at his side.

[1] The dog was called Argos, and Ulysses had trained him as a pup
before the war.
"""
MARKDOWN = """\
---
title: Ulysses
---

Ulysses at home
===============

The *old* dog knew [Ulysses](ulysses.md "Ulysses") at the gate,[^dog]
though `ulysses.hide()` had been called and ![Ulysses](u.png) hung
on the wall &amp; nobody\\* looked.

> - Ulysses was the son of
>   Laertes, and **king** of the island that he had left behind.

```python
Ulysses = 1
```

| who | where |
|-----|-------|
| Ulysses | home |

Sing of Ulysses,\\
and of the sea.

[^dog]: The dog of Ulysses.
"""
RST = """\
===============
Ulysses at home
===============

:author: Ulysses

.. _top:

The *old* dog knew `Ulysses <https://example.org/Ulysses>`_ at the
gate [1]_, though ``Ulysses.hide()`` had been called, as
:func:`Ulysses.go` says and as the code for Ulysses shows::

    Ulysses = 1

.. note:: Ulysses was the son of
   Laertes, and **king** of the island that he had left behind.

.. code-block:: python

   Ulysses = 2

| Sing of Ulysses,
|     and of the sea.

+---------+-------+
| who     | where |
+=========+=======+
| Ulysses | home  |
+---------+-------+
| both columns    |
+-----------------+

=======  =====
who      where
=======  =====
Ulysses  home
=======  =====

.. [1] The dog of Ulysses.
"""
EPUB = epub(
    {
        "z": '<h1>Ulysses at home</h1><p>The <em class="x">old</em> dog knew <a href="a.xhtml">'
        'Ulysses</a><a epub:type="noteref" href="#n">1</a> &amp; ran <code>Ulysses()</code>.</p>'
        '<aside epub:type="footnote" id="n"><p>The dog of Ulysses.</p></aside>',
        "a": '<h1 id="s">The sea</h1><p>\n <span>Sing of the son of</span><br/>\n <span class="i1">'
        "Laertes, of <i>Ulysses</i></span>\n</p><pre>Ulysses = 1</pre>"
        "<ul><li>First<ul><li>Ulysses again</li></ul></li></ul>",
    },
    [("z.xhtml", "1. Ulysses at home"), ("a.xhtml#s", "Where Ulysses sails")],
)
DOCX = docx(
    para(
        '<w:hyperlink w:anchor="h">',
        run("Ulysses at home"),
        "<w:r><w:tab/></w:r>",
        field("PAGEREF h", run("1")),
        "</w:hyperlink>",
        style="TM1",
    )
    + para(
        '<w:bookmarkStart w:id="0" w:name="h"/>',
        run("Ulysses at home"),
        '<w:bookmarkEnd w:id="0"/>',
        style="Titre1",
    )
    + para(
        run("The "),
        run("old", "<w:i/>"),
        run(" dog knew Uly"),
        '<w:proofErr w:type="spellStart"/>',
        run("sses", '<w:lang w:val="la"/>'),
        '<w:r><w:footnoteReference w:id="2"/></w:r>',
        run(" at "),
        f'<w:hyperlink w:anchor="h">{run("the gate", "<w:b/>")}</w:hyperlink>',
        run(" on page "),
        field("PAGE", run("1")),
        run("."),
    )
    + para(run("Ulysses = 1"), style="Src")
    + para("<w:r><w:t>Sing of Ulysses,</w:t><w:br/><w:t>and of the sea.</w:t></w:r>")
    + f"<w:tbl><w:tblGrid><w:gridCol/></w:tblGrid><w:tr><w:tc>{para(run('King Ulysses'))}</w:tc>"
    + f"</w:tr></w:tbl>{para()}",
    footnote=para("<w:r><w:footnoteRef/></w:r>", run(" The dog of Ulysses.")),
    header=para(run("Ulysses, a life")),
)
SAMPLES = {"a.txt": TEXT, "a.md": MARKDOWN, "a.rst": RST, "a.epub": EPUB, "a.docx": DOCX}

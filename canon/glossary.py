"""Read a glossary, as a spreadsheet saves it, as a canon of terms."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from canon.decisions import Term
from canon.log import Canon
from segmenters.errors import BadInput
from segmenters.globs import compile_globs
from segmenters.prose.decoding import decode_document
from segmenters.prose.languages import language_tag

Row = tuple[int, list[str]]

_ORDER = ("target", "to", "aliases", "forms", "sense", "note")
_HEADINGS = {
    "from": "source|source term|source text|term|terms|from|old|old term|old name|original|"
    "original name|name|word|find|before|src|current|deprecated|begriff|quelle|alt|terme|原文",
    "to": "to|new|new term|new name|rendering|translation|replacement|replace|replace with|after|"
    "preferred|preferred term|target term|target text|tgt|übersetzung|ziel|neu|traduction|译文",
    "target": "target",
    "aliases": "aliases|alias|also|also known as|aka|variants|synonyms|other names|epithets",
    "forms": "forms|form|inflections|inflected forms",
    "sense": "sense|meaning",
    "note": "note|notes|comment|comments|description|role|gender|context|definition|anmerkung",
    "why": "why|reason",
    "only": "only",
    "skip": "skip",
}
_COLUMNS = {heading: name for name, listed in _HEADINGS.items() for heading in listed.split("|")}
_DELIMITERS = "\t,;|"
_TITLE_ROWS = 10
_ARROW = re.compile(r"\s*(?:=>|->|→|=)\s*")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|REF!|NAME\?|VALUE!|DIV/0!)")
_LANGUAGE_CODE = re.compile(
    r"(?:ar|cs|da|de|el|en|es|fi|fr|he|hi|hu|it|ja|ko|nl|pl|pt|ro|ru|sv|tr|uk|zh)(?:[-_]\w{2,4})?",
    re.IGNORECASE,
)
_SHAPE = "Each row needs a term and its rendering, as in: Ulysses,Odysseus"


def read_glossary(path: Path) -> Canon:
    rows = _rows(path)
    columns, body = _layout(path, rows)
    canon, seen = Canon(), set()
    for number, cells in body:
        origin = f"{path}, row {number}"
        try:
            term = _term(columns, cells)
        except BadInput as error:
            raise BadInput(f"{origin}: {error}") from None
        if (written := term.model_dump_json()) not in seen:
            seen.add(written)
            canon = canon.appended(term, origin=origin)
    return canon


def _rows(path: Path) -> list[Row]:
    """The rows that hold anything, numbered as a spreadsheet numbers them."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadInput(f"The glossary {path} can't be read: {error.strerror}.") from None
    text = None if data.startswith(b"PK\x03\x04") else decode_document(path.name, data)[0]
    if text is None:
        raise BadInput(f"{path} is not text. In the spreadsheet, save it as “CSV UTF-8”.")
    content = text.content.replace("\ufeff", "").rstrip("\x1a")
    delimiters = _DELIMITERS
    if declared := re.match(r'"?sep=(.)"?[,;]*(?:\r\n?|\n)', content):
        delimiters, content = declared[1], content[declared.end() :]
    delimiter = max(delimiters, key=lambda mark: _fitness(content, mark))
    reader = csv.reader(
        io.StringIO(content, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows: list[Row] = []
    try:
        for number, cells in enumerate(reader, 1):
            rows.append((number, [_cleaned(cell) for cell in cells]))
    except csv.Error:
        raise BadInput(
            f"{path}, row {len(rows) + 1}: a quotation mark is not closed, or text follows it. "
            'Put the whole cell in quotation marks, and write "" for one within it.'
        ) from None
    return [
        (n, cells) for n, cells in rows if any(cells) and not cells[0].startswith(("# ", "```"))
    ]


def _fitness(content: str, delimiter: str) -> tuple[bool, int, int]:
    """The right delimiter finds a header, splits most rows, and splits them alike."""
    try:
        lines = io.StringIO(content, newline="")
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return False, 0, 0
    widths = [len(row) for row in rows if len(row) > 1]
    headed = any(_header([_cleaned(cell) for cell in row]) for row in rows[:_TITLE_ROWS])
    return headed, len(widths), -len(set(widths))


def _cleaned(cell: str) -> str:
    lines = unicodedata.normalize("NFC", cell).replace("\u200b", "").splitlines()
    return "\n".join(" ".join(line.split()) for line in lines).strip()


def _layout(path: Path, rows: Sequence[Row]) -> tuple[list[str], list[Row]]:
    """What each column holds, and the rows of terms."""
    for at, (number, cells) in enumerate(rows[:_TITLE_ROWS]):
        first = not any(_filled(row) > 1 for _, row in rows[:at])
        if columns := _header(cells, first):
            return columns, [row for row in rows[at + 1 :] if row[1] != cells]
        if first and _is_like_a_header(cells):
            raise BadInput(
                f"{path}, row {number} looks like a header, but does not say which column holds "
                "the term and which its rendering. Name them `source` and `to`."
            )
    margin = min((next(i for i, cell in enumerate(row) if cell) for _, row in rows), default=0)
    _refuse_notes(path, [(number, cells[margin:]) for number, cells in rows])
    return [""] * margin + list(_ORDER), list(rows)


def _is_like_a_header(cells: Sequence[str]) -> bool:
    """Taken for a term, "Roman name,Greek name,Parent" would make aliases of all the parents."""
    headings = sum(_column(cell) != "" for cell in cells)
    hinted = any(_column(word) for cell in cells[:2] for word in cell.split()[-1:])
    return headings > 1 or (hinted and _filled(cells) > 2)


def _refuse_notes(path: Path, rows: Sequence[Row]) -> None:
    """With no header, a note such as "he" in the third column would be replaced as an alias."""
    thirds = [(number, cells[0], cells[2]) for number, cells in rows if any(cells[2:3])]
    counts = Counter(third for _, _, third in thirds)
    for number, target, third in thirds:
        if counts[third] > 1 or (third.islower() and not target.islower()):
            raise BadInput(
                f"{path}, row {number}: the third column holds aliases, but “{third}” looks like a "
                "note. Add a header that names the columns, such as: source,to,note"
            )


def _header(cells: Sequence[str], first: bool = True) -> list[str] | None:
    names = [_column(cell) for cell in cells]
    # `target` is the term in a canon, and the rendering in a translator's source and target.
    if "target" in names and "from" in names and "to" not in names:
        names[names.index("target")] = "to"
    if "from" in names and "target" not in names:
        names[names.index("from")] = "target"
    if first and not {"target", "to"} <= set(names):
        spoken = [at for at, cell in enumerate(cells) if not names[at] and _is_language(cell)]
        for role, at in zip([r for r in ("target", "to") if r not in names], spoken, strict=False):
            names[at] = role
    return names if {"target", "to"} <= set(names) else None


def _is_language(cell: str) -> bool:
    """A language's name, or a common code: any two letters might be an acronym as well."""
    if len(re.split("[-_]", cell)[0]) <= 3:
        return _LANGUAGE_CODE.fullmatch(cell) is not None
    return len(cell.split()) < 3 and language_tag(cell) is not None


def _column(cell: str) -> str:
    heading = re.sub(r"\(.*\)|[\W_]+", " ", cell.casefold())
    return _COLUMNS.get(" ".join(heading.split()), "")


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _term(columns: Sequence[str], cells: Sequence[str]) -> Term:
    if any(cells[len(columns) :]):
        raise BadInput(
            f"it has more cells than the {len(columns)} columns. "
            "Put a cell that holds the separator in quotation marks."
        )
    given: dict[str, list[str]] = {name: [] for name in _HEADINGS}
    for name, cell in zip(columns, cells, strict=False):
        if name and cell:
            given[name].append(cell)
    target, to = (" ".join("".join(given[name][:1]).split()) for name in ("target", "to"))
    if not target or not to:
        lacks = f"“{target}” has no rendering" if target else "the term is missing"
        raise BadInput(f"{lacks}. {_SHAPE} (to keep a name, repeat it).")
    if broken := next(filter(_SPREADSHEET_ERROR.fullmatch, (target, to)), None):
        raise BadInput(f"{broken} is a spreadsheet's error, not a word. Mend the cell's formula.")
    only, skip = (tuple(_items(given[name])) for name in ("only", "skip"))
    compile_globs(only + skip)
    sense, note, why = (
        " ".join("; ".join(given[n]).split()) or None for n in ("sense", "note", "why")
    )
    return Term(
        target=target,
        to=to,
        aliases=_aliases(given["aliases"]),
        forms=tuple(_items(given["forms"])),
        sense=sense,
        note=note,
        why=why,
        only=only,
        skip=skip,
    )


def _items(cells: Sequence[str]) -> Iterator[str]:
    """A list within a cell. Commas part it only where nothing else does."""
    for cell in cells:
        parted = re.split(r"[;|\n；]" if re.search(r"[;|\n；]", cell) else "[,、，]", cell)
        yield from (item.strip() for item in parted if item.strip(" -–—"))


def _aliases(cells: Sequence[str]) -> dict[str, str | None] | tuple[str, ...]:
    aliases: dict[str, str | None] = {}
    for item in _items(cells):
        alias, *rendering = _ARROW.split(item, maxsplit=1)
        if not alias:
            raise BadInput(f"the alias “{item}” has no words before its sign. Write: old = new")
        aliases[alias] = rendering[0] or None if rendering else None
    return aliases if any(aliases.values()) else tuple(aliases)

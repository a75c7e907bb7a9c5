"""Models that rewrite books: sound or with faults, each a function of its prompt."""

import random
import re

import pytest

from canon.decisions import Term
from tests.samples import DATA
from workers.model import Profile, Reply
from workers.prose import stand_in

needs_books = pytest.mark.skipif(not DATA.is_dir(), reason="the sample books are not here")

NAMES = {
    "Ulysses": "Otis Vance",
    "Telemachus": "Theodore",
    "Penelope": "Priya",
    "Minerva": "Miriam",
    "Jove": "Sequoia",
    "Ithaca": "Ithaca Labs",
    "Neptune": "Norcross",
    "Eumaeus": "Eugene",
}
TERMS = [Term(target=old, to=new) for old, new in NAMES.items()]
_MODERN = {"and": "and then", "ship": "start-up", "house": "office", "the": "that", "of": "from"}


def retold(text):
    """A change of wording that leaves a program able to say what the right text is."""
    return re.sub(rf"\b({'|'.join(_MODERN)})\b", lambda word: _MODERN[word[0]], text)


def replied(texts):
    return "".join(f"[[{key}]] {text}\n\n" for key, text in texts) + "[[end]]"


def sound(request):
    return [(key, retold(text)) for key, text in stand_in.rewrites(request.prompt).items()]


class BookModel:
    """`write` and `review` answer a request with text or a Reply. The default passes everything."""

    def __init__(self, write=None, review=stand_in.reply, **profile):
        self.profile = Profile("test", **profile)
        self.write = write or (lambda request: replied(sound(request)))
        self.review = review
        self.requests = []

    async def complete(self, request):
        self.requests.append(request)
        answer = (self.review if request.role == "proofread" else self.write)(request)
        return answer if isinstance(answer, Reply) else Reply(text=answer)

    def asked(self, role):
        return [list(stand_in.sources(r.prompt)) for r in self.requests if r.role == role]


def _changing(change):
    """A fault in one paragraph. `change` gives the same text back where it has nothing to spoil."""

    def fault(texts, dice):
        for at in dice.sample(range(len(texts)), len(texts)):
            key, text = texts[at]
            if (new := change(text, dice)) != text:
                return replied([*texts[:at], (key, new), *texts[at + 1 :]])
        return replied(texts)

    return fault


def _misnamed(wrong):
    def change(text, dice):
        places = [(old, m) for old, new in NAMES.items() for m in re.finditer(rf"{new}\b", text)]
        if not places:
            return text
        old, match = dice.choice(places)
        return text[: match.start()] + wrong(old, match[0]) + text[match.end() :]

    return _changing(change)


def _drop(texts, dice):
    at = dice.randrange(len(texts))
    return replied(texts[:at] + texts[at + 1 :])


def _merge(texts, dice):
    if len(texts) < 2:
        return replied([])
    at = dice.randrange(len(texts) - 1)
    merged = (texts[at][0], f"{texts[at][1]} {texts[at + 1][1]}")
    return replied([*texts[:at], merged, *texts[at + 2 :]])


def _cut_reply(texts, dice):
    whole = replied(texts)
    return whole[: dice.randrange(len(whole) - 2)]


def _cut_at_word(text, dice):
    gaps = [gap.start() for gap in re.finditer(r"(?<=\w) ", text)]
    return text[: dice.choice(gaps)] if len(text) > 100 and gaps else text


def _cut_at_sentence(text, dice):
    gaps = [gap.start() for gap in re.finditer(r"(?<=[a-z]{3}\.) (?=[A-Z].{30})", text)]
    return text[: dice.choice(gaps)] if gaps else text


def _repeat_id(texts, dice):
    at = dice.randrange(len(texts))
    return replied([*texts[: at + 1], *texts[at:]])


def _repeat_text(texts, dice):
    long = [
        at for at in range(1, len(texts)) if min(len(texts[at][1]), len(texts[at - 1][1])) > 100
    ]
    if not long:
        return replied(texts)
    at = dice.choice(long)
    return replied([*texts[:at], (texts[at][0], texts[at - 1][1]), *texts[at + 1 :]])


FAULTS = {
    "drop": _drop,
    "merge": _merge,
    "cut reply": _cut_reply,
    "cut at a word": _changing(_cut_at_word),
    "cut at a sentence": _changing(_cut_at_sentence),
    "repeat an id": _repeat_id,
    "repeat a neighbour": _repeat_text,
    "repeat itself": _changing(lambda text, _: f"{text} {text}" if len(text) > 100 else text),
    "chatter": _changing(lambda text, _: f"Here is the rewritten paragraph: {text}"),
    "source name": _misnamed(lambda old, new: old),
    "misspelt name": _misnamed(lambda old, new: new[:2] + "x" + new[3:]),
    "invented name": _misnamed(lambda old, new: "Zebulon"),
    "another's name": _misnamed(lambda old, new: "Priya" if new != "Priya" else "Miriam"),
}


def faulty(seed, rate=0.2, kinds=tuple(FAULTS)):
    def write(request):
        dice = random.Random(f"{seed} {request.prompt}")
        texts = sound(request)
        return FAULTS[dice.choice(kinds)](texts, dice) if dice.random() < rate else replied(texts)

    return write


def saga(chapters=3, paragraphs=8):
    """A book with the Odyssey's names, no two of whose paragraphs are alike."""
    dice = random.Random(1)
    nouns = ["ship", "house", "sea", "bow", "loom", "harbour", "feast", "cave", "wine", "raft"]
    verbs = ["sought", "praised", "left", "found", "feared", "guarded", "mended", "sold"]

    def sentence():
        who, whom = dice.sample(list(NAMES), 2)
        a, b, c = dice.sample(nouns, 3)
        did, does = dice.sample(verbs, 2)
        return f"Then {who} {did} the {a} of the {b}, and old {whom} {does} every {c}."

    blocks = []
    for chapter in range(1, chapters + 1):
        blocks.append(f"CHAPTER {chapter}")
        blocks += [" ".join(sentence() for _ in range(3)) for _ in range(paragraphs)]
    return "\n\n".join(blocks) + "\n"

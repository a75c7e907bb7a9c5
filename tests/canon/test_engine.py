from pathlib import Path

import pytest

from canon.engine import advance, audit, start
from canon.findings import Audit, Refusal
from canon.reading import read_canon
from segmenters.errors import BadInput
from segmenters.index import Index
from tests.canon.runs import audit_of, carried_out, carry_out, checked, lines_of, places, texts
from tests.trees import snapshot_of

SHOP = {
    "src/shop/__init__.py": "from .cart import Cart\n",
    "src/shop/cart.py": """
        def net(price):
            return price


        def gross(price):
            return price * 2


        class Cart:
            def total(self, tax):
                return tax


        class Gift(Cart):
            def total(self, tax):
                return 0
        """,
    "src/shop/tax.py": "def rate():\n    return 2\n",
    "tests/test_cart.py": """
        from shop import Cart
        from shop.cart import gross, net
        from shop.tax import rate

        assert Cart().total(tax=rate()) == gross(net(1))
        """,
}


def rename(target, to):
    return {"kind": "rename", "target": target, "to": to}


def move(target, to):
    return {"kind": "move", "target": target, "to": to}


def move_module(target, to):
    return {"kind": "move_module", "target": target, "to": to}


def add(target, **more):
    return {"kind": "add_parameter", "target": target, "parameter": "log=0", "pass": "1", **more}


def remove(target):
    return {"kind": "remove", "target": target}


def interface(target, stub):
    return {"kind": "interface", "target": target, "stub": stub}


def rewrite(pattern, to):
    return {"kind": "rewrite", "pattern": pattern, "to": to}


SEQUENCES = {
    "chain": [rename("net", "middle"), rename("middle", "bare")],
    "each override listed": [rename("Cart.total", "subtotal"), rename("Gift.total", "subtotal")],
    "name reused": [rename("shop.cart:net", "bare"), rename("gross", "net")],
    "member, then class": [rename("Cart.total", "subtotal"), rename("shop.Cart", "Basket")],
    "parameter, then method": [rename("Cart.total(tax)", "vat"), rename("Cart.total", "subtotal")],
    "rename, then move": [rename("shop.cart:net", "bare"), move("bare", "shop.tax")],
    "move, then rename": [move("shop.cart.net", "shop.tax"), rename("net", "bare")],
    "bare move, then rename": [move("net", "shop.prices"), rename("net", "bare")],
    "two moves": [move("shop.cart:net", "shop.tax"), move("shop.tax:net", "shop.prices")],
    "rename, then module": [rename("shop.tax:rate", "vat"), move_module("shop.tax", "shop.duty")],
    "module, then package": [move_module("shop.tax", "shop.duty"), move_module("shop", "store")],
    "move, then merge": [move("shop.cart:net", "shop.tax"), move_module("shop.tax", "shop.cart")],
    "parameter, then renames": [add("net"), rename("net(log)", "loud"), rename("net", "bare")],
    "override, then base": [add("Gift.total"), rename("Cart.total", "subtotal")],
    "rename, then remove": [rename("Gift", "Present"), add("Present.total"), remove("Present")],
    "interface, then changes": [
        interface("Cart.total", "def total(self, tax)"),
        add("Cart.total"),
        rename("Cart.total(tax)", "vat"),
    ],
    "interface, then its types": [
        add("net", parameter="cart: 'Cart' = None"),
        interface("net", "def net(price, cart: Cart = None)"),
        rename("Cart", "Basket"),
    ],
    "module goes up and down": [move_module("shop.tax", "tax"), move_module("tax", "shop.all.tax")],
    "skipped file moves": [
        add("rate", skip=["tests/test_cart.py"]),
        move_module("tests/test_cart.py", "tests/test_shop.py"),
    ],
    "rewrite, then rename": [rewrite("net($X)", "gross(net($X))"), rename("gross", "full")],
}


@pytest.mark.parametrize("decisions", SEQUENCES.values(), ids=SEQUENCES)
def test_the_net_effect_holds_after_and_not_before(decisions):
    progress = carried_out(SHOP, *decisions)
    for found in (audit_of(progress), checked(texts(progress), *decisions)):
        assert (found.violations, found.uncertain) == ((), ())
    assert checked(SHOP, *decisions).violations


@pytest.mark.parametrize(
    ("name", "stale", "decision"),
    [
        ("chain", "from shop.cart import net", "d1"),
        ("chain", "from shop.cart import middle", "d2"),
        ("name reused", "from shop.cart import gross", "d2"),
        ("member, then class", "import shop; shop.Basket().total(1)", "d1"),
        ("parameter, then method", "import shop; shop.Cart().subtotal(tax=1)", "d1"),
        ("rename, then move", "from shop.cart import net", "d1"),
        ("rename, then move", "from shop.cart import bare", "d2"),
        ("move, then rename", "from shop.cart import net", "d1"),
        ("two moves", "from shop.tax import net", "d2"),
        ("rename, then module", "from shop.duty import rate", "d1"),
        ("module, then package", "import store.tax", "d1"),
        ("parameter, then renames", "import shop.cart; shop.cart.bare(1)", "d1"),
    ],
)
def test_a_stale_name_is_laid_to_its_decision(name, stale, decision):
    progress = carried_out(SHOP, *SEQUENCES[name])
    files = {**texts(progress), "stale.py": stale}
    grounded = audit(progress.lines, Index(snapshot_of(files)))
    for found in (grounded, checked(files, *SEQUENCES[name])):
        assert set(places(found.violations)) == {"stale.py:1"}
        assert decision in {finding.decision for finding in found.violations}


def test_a_swap_through_a_temporary_name():
    swap = [rename("net", "spare"), rename("gross", "net"), rename("spare", "gross")]
    progress = carried_out(SHOP, *swap)
    assert "net(gross(1))" in texts(progress)["tests/test_cart.py"]
    assert audit_of(progress) == checked(texts(progress), *swap) == Audit()


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ([rename("net", "a"), rename("net", "b")], "line 1.*turns src/shop/cart.py:net into"),
        ([rename("net", "a"), rename("gross", "a")], "line 1.*gives that name"),
        ([remove("Gift"), rename("Gift", "a")], "line 1.*removes"),
        ([interface("net", "net(a)"), interface("net", "net(b)")], "contradicts.*line 1"),
        ([interface("Gift.total", "total(self)"), remove("Gift")], "contradicts.*line 1"),
        ([add("net"), interface("net", "net(price)")], "contradicts.*line 1"),
        ([rewrite("f($X)", "g($X)"), rewrite("f($X)", "h($X)")], "contradicts.*line 1"),
        ([{"kind": "forbid", "pattern": "g($A)"}, rewrite("f($X)", "g($X)")], "contradicts"),
        ([add("net"), rewrite("rate()", "(await rate())")], "would not compile"),
        ([add("net"), {"kind": "term", "target": "a", "to": "b"}], "for a book"),
        ([add("net"), rename("gros", "b")], "Nearest: src/shop/cart.py:gross"),
    ],
)
def test_a_line_that_cannot_hold_is_named(decisions, message):
    with pytest.raises(BadInput, match=f"^canon.jsonl, line 2: .*{message}"):
        carried_out(SHOP, *decisions)


def test_a_refusal_leaves_the_progress_usable():
    good, bad = lines_of(rename("net", "bare"), rename("absent", "b"))
    progress = start(Index(snapshot_of(SHOP)))
    with pytest.raises(Refusal):
        advance(progress, bad)
    assert advance(progress, good).lines[0].decision.target == "src/shop/cart.py:net"


def test_provenance_and_doubts_follow_files_and_lines():
    files = {"p/__init__.py": "", "p/a.py": "X = 1\nY = 2\n\n\ndef f():\n    w(Y * 60)\n    w(1)\n"}
    progress = carried_out(
        files,
        rewrite("w($X)", "w($X * 60)"),
        remove("X"),
        rename("Y", "Z"),
        move_module("p.a", "p.b"),
        move_module("p.b", "p.c"),
    )
    assert progress.moved == {"p/a.py": "p/c.py"}
    assert progress.touched["p/c.py"] == ("d1", "d2", "d3", "d4", "d5")
    assert [(f.place, f.text, f.decision) for f in progress.doubts] == [
        ("p/c.py:5", "w(Z * 60)", "d1")
    ]
    (doubt,) = advance(progress, *lines_of(move("f", "p.d"))).doubts
    assert (doubt.path, doubt.text) == ("p/d.py", "w(Z * 60)")


def test_mentions_in_files_that_are_not_read_are_uncertain():
    use = "from shop.cart import gross\n"
    unread = {
        ".env": "A=1\nHOOK=shop.cart.gross?key=hunter2\n",
        "api_pb2.py": f"# Generated by protoc. DO NOT EDIT!\n{use}",
        "broken.py": f"print 1\n{use}",
        "latin.py": b"# \xe9\n" + use.encode(),
        "vendor/x.py": f"x = 1\n{use}",
    }
    quiet = {"uv.lock": "gross", "shop.egg-info/top": "gross", "a.png": b"\0 gross", ".npmrc": "a"}
    index = Index(snapshot_of({**SHOP, **unread, **quiet}), exclude=["vendor/**"])
    progress = advance(start(index), *lines_of(rename("gross", "full")))
    found = audit_of(progress)
    assert places(found.uncertain) == [f"{path}:2" for path in unread]
    assert "hunter2" not in repr(found) + repr(progress.doubts)


def test_a_decision_that_does_nothing_warns():
    progress = carried_out(SHOP, rewrite("absent($X)", "g($X)"), add("net", only=["typo/**"]))
    assert [warning.partition(": ")[2] for warning in progress.warnings] == [
        "the pattern matches nothing that needs rewriting.",
        "`only` and `skip` leave no file.",
    ]


def test_a_rule_is_unchecked():
    (sentence,) = checked(SHOP, {"kind": "rule", "text": "Be brief."}).unchecked
    assert "Be brief." in sentence


def test_the_manuals_example_holds(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "canon.md").read_text("utf-8")
    (tmp_path / "canon.jsonl").write_text(manual.split("```jsonl")[1].split("```")[0])
    lines = read_canon(tmp_path / "canon.jsonl").active
    code = "def rate(): ...\nclass Cart:\n    def total(self): rate()\nCart.parse_obj({})\n"
    index = Index(snapshot_of({"src/shop/__init__.py": "", "src/shop/cart.py": code}))
    progress = carry_out(lines, index)
    assert "def subtotal(self): rate(region='US')" in texts(progress)["src/shop/cart.py"]
    assert audit(lines, progress.index) == Audit()
    assert {finding.decision for finding in audit(lines, index).violations} == {x.id for x in lines}

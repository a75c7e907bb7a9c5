"""References to follow, each beside the look-alikes to leave alone."""

from tests.canon.references.marked import Case

SHOP = {"shop/__init__.py": "from .cart import «total»\n", "shop/cart.py": "def «total»(): ...\n"}
CLASSES = """
    class Cart:
        def «total»(self): ...
        def empty(self): ...
    class Invoice:
        def total(self): ...
"""

CASES = {
    "imports": Case(
        "shop.cart:total",
        {
            "shop/__init__.py": "from .cart import «total» as «total»\n__all__ = ['«total»']\n",
            "shop/cart.py": "def «total»(): return «total»\n",
            "shop/cart.pyi": "def «total»() -> int: ...\n",
            "shop/deep/__init__.py": "from .. import *\n",
            "other.py": "def total(): ...\n",
            "use.py": """
                import shop.cart, other, shop.cart as c
                from shop.deep import «total» as t
                try:
                    from shop import «total»
                except ImportError:
                    «total» = None
                def late():
                    from other import total
                    return total(), other.total(), t()
                def shadowed(total=«total»):
                    return [total for _ in total], dict(total=1)
                print(shop.cart.«total»(), c.«total», [total for total in «total»()])
                class Holder:
                    total = «total»
                    other = total
                    def method(self): return «total»(), self.total
                print(f"é total {«total»()!r} {«total»}", "total")
            """,
            "star.py": "from shop.deep import *\n«total»()\n",
        },
    ),
    "strings": Case(
        "total",
        {
            **SHOP,
            "test_it.py": """
                from unittest import mock
                import shop, subprocess
                @mock.patch("shop.cart.«total»")
                @mock.patch.object(shop.cart, "«total»")
                def test(monkeypatch, row):
                    monkeypatch.setattr(shop, "«total»", None)
                    monkeypatch.setattr("shop.«total»", None)
                    getattr(shop, "«total»"), row["total"], "the total"
                    subprocess.run("total --all | wc", shell=True)
            """,
            "pyproject.toml": '[project.scripts]\ntotal = "shop.cart:«total»"\n',
            "settings.yaml": "total: shop.«total»\n",
        },
    ),
    "annotations": Case(
        "Cart",
        {
            "cart.py": "class «Cart»:\n    def copy(self) -> '«Cart»': ...\n",
            "use.py": """
                from typing import TYPE_CHECKING, Annotated, Literal, Optional, TypeVar, cast
                if TYPE_CHECKING:
                    from cart import «Cart»
                T = TypeVar("T", bound="«Cart»")
                Maybe = Optional["«Cart»"]
                def f(a: "list[«Cart»] | None", b: "Literal['Cart']", c: Annotated[int, "A Cart"]):
                    return cast("«Cart»", a), "Your Cart is empty"
                def g[T: «Cart»](x: T): return f"{x["Cart is"]} {«Cart»}"
                type Carts = list[«Cart»]
            """,
            "README.md": "# Cart\n\nCart totals come from the «Cart» class.\n",
        },
    ),
    "documents": Case(
        "total",
        {
            **SHOP,
            "shop/tax.py": '''
                from shop import «total»
                def tax():
                    """The total, from :func:`«total»`.

                    >>> «total»()
                    total
                    """
                    # A total of one call to `«total»`.
                def other(total):
                    """Doubles `total`."""
            ''',
            "docs/api.rst": """
                .. autofunction:: shop.«total»

                The total is :func:`~shop.cart.«total»`; see :ref:`total` and ``«total»()``::

                    from shop import «total»
                    print(«total»(), "total")

                .. code-block:: bash

                    total -n
            """,
            "README.md": """
                In total, call `shop.«total»`, or read total.py.

                ```python
                import shop
                total = shop.«total»()
                ```

                ```sh
                total -n
                ```
            """,
        },
    ),
    "distinctive": Case(
        "grand_total",
        {
            "a.py": "def «grand_total»(): ...\nCODE = 'x = «grand_total»(1)'  # «grand_total»\n",
            "notes.txt": "Ask «grand_total», not my_grand_total.\n",
            "page.html": "{{ «grand_total»() }}\n",
        },
    ),
    "format fields": Case(
        "code",
        {"a.py": "«code» = 1\n'{«code»} {{code}}'.format(**globals()), '{code}'.format(code=2)\n"},
    ),
    "commands": Case(
        "sync_all",
        {
            "a.py": """
                import os, subprocess
                def «sync_all»(): ...
                os.system("sync_all now"), subprocess.run(["sync_all", "-n"])
            """
        },
    ),
    "enumerations": Case(
        "RED", {"a.py": "import enum\nclass C(enum.Enum):\n    «RED» = 'RED'\nC['«RED»']\n"}
    ),
    "environment": Case(
        "MAX_SIZE",
        {"a.py": "import os\n«MAX_SIZE» = os.environ.get('MAX_SIZE') or os.getenv('MAX_SIZE')\n"},
    ),
    "module of the same name": Case(
        "pkg/run.py:run",
        {
            "pkg/__init__.py": "from .run import «run»\n",
            "pkg/run.py": "def «run»(): ...\n",
            "use.py": "from pkg import «run»\nimport pkg.run\nPATH = 'pkg.run.«run»'\n",
        },
    ),
    "hierarchy": Case(
        "Middle.total",
        {
            "a.py": """
                from typing import Generic, Protocol, TypeVar
                class Base(Generic[TypeVar("T")]):
                    def «total»(self): ...
                class Middle(Base[int]):
                    def «total»(self): return super().«total»()
                class Mixin:
                    def show(self): return self.«total»()
                class Unrelated:
                    def total(self): return self.total()
            """,
            "b.py": "from a import Middle as M, Mixin\nclass Joined(Mixin, M): ...\n",
            "c.py": "import b\nclass Leaf(b.Joined):\n    def «total»(self): ...\n",
        },
    ),
    "receivers": Case(
        "Cart.total",
        {
            "a.py": CLASSES,
            "conftest.py": "import a, pytest\n@pytest.fixture\ndef made():\n    yield a.Cart()\n",
            "test_a.py": """
                from a import Cart, Invoice
                def make() -> "Cart": ...
                class Till:
                    def __init__(self, carts: dict[str, Cart]):
                        self.carts, self.last = carts, Invoice()
                    def run(self):
                        return [c.«total»() for c in self.carts.values()], self.last.total()
                def test(made, unknown, duck):
                    made.«total»(), make().«total»(), Cart.«total»(made)
                    x = Cart()
                    x.«total»()
                    x = Invoice()
                    x.total()
                    duck.empty(), duck.«total»()
                    if isinstance(unknown, Cart):
                        unknown.«total»()
                    unknown.‹total›()
            """,
        },
    ),
    "unknown receiver, no rival": Case(
        "Cart.weigh", {"a.py": "class Cart:\n    def «weigh»(self): ...\ndef f(x): x.«weigh»()\n"}
    ),
    "unknown receiver, outside rival": Case(
        "Cart.split",
        {"a.py": "class Cart:\n    def «split»(self): ...\ndef f(x): x.‹split›()\n'a'.split()\n"},
    ),
    "unknown receiver, however often the other reads go one way": Case(
        "Token.flavour",
        {
            "a.py": """
                class Token:
                    «flavour» = 1
                class Filter:
                    flavour = 2
                    def run(self, x): return self.flavour, x.‹flavour›
            """,
            "b.py": "from a import Token\n" + "Token().«flavour»\n" * 8,
        },
    ),
    "receivers known from callers and overridden methods": Case(
        "Cart.total",
        {
            "a.py": CLASSES,
            "b.py": """
                from a import Cart, Invoice
                def pay(x): return x.«total»()
                def relay(y): return pay(x=y)
                def send(x): return x.total()
                def same(x): return x
                def callback(x): return x.‹total›()
                class Base:
                    def take(self, x: Cart): ...
                class Sub(Base):
                    def take(self, x): return x.«total»()
                relay(Cart()), send(Invoice()), callback(Invoice()), map(callback, [Cart()])
                same(Cart()).‹total›(), same(Invoice())
            """,
        },
    ),
    "a rival whose objects never get there": Case(
        "Token.flavour",
        {
            "a.py": """
                import pickle
                class Token:
                    «flavour» = 1
                class Filter:
                    flavour = 2
                class Stack:
                    def __init__(self): self.only = Filter()
                    def run(self): return self.only.flavour, pickle.loads(b"").«flavour»
                def _private(x): return x.«flavour»
                def public(x): return x.‹flavour›
                pickle.dumps(Token())
            """
        },
    ),
    "a class's list of its own declared fields": Case(
        "Branch.body",
        {
            "a.py": """
                class Branch:
                    fields = ("test", "«body»")
                    tags = ("head", "body")
                    test: str
                    «body»: list
            """
        },
    ),
    "a list of a module's names that no code in a string uses": Case(
        "shield",
        {
            "a.py": """
                def «shield»(): ...
                def other(): ...
                offered = ["«shield»", "other"]
            """
        },
    ),
    "siblings that share a call": Case(
        "Upper.process",
        {
            "a.py": """
                class Upper:
                    def «process»(self): ...
                class Lower:
                    def «process»(self): ...
                class Payment:
                    def process(self): ...
                class Stack:
                    def __init__(self): self.steps = []
                    def run(self):
                        for step in self.steps:
                            step.«process»()
                def build(stack):
                    stack.steps.append(Upper())
                    stack.steps.append(Lower())
                build(Stack()), Payment().process()
            """
        },
    ),
    "classes that a branch or an overload tells apart are no siblings": Case(
        "Cart.total",
        {
            "a.py": CLASSES,
            "b.py": """
                from a import Cart, Invoice
                def f(x: Cart | Invoice):
                    if type(x) is Cart:
                        x.‹total›()
                @overload
                def make(x: int) -> Cart: ...
                @overload
                def make(x: str) -> Invoice: ...
                def make(x) -> Cart | Invoice: ...
                make(1).‹total›()
            """,
        },
    ),
    "keys that become fields": Case(
        "Item.price",
        {
            "a.py": """
                from dataclasses import dataclass
                @dataclass
                class Item:
                    «price»: int
                def make(**given): return Item(**given)
                def load(row):
                    known: dict = {"«price»": 1}
                    known["«price»"] += 1
                    known.update(«price»=3)
                    Item(**known), Item(**{"«price»": 1}), Item(**dict(«price»=1))
                    make(«price»=2), {"price": 1}, Item(1, **row)
                    return Item(**‹row›)
            """
        },
    ),
    "keys that become parameters": Case(
        "send(count)",
        {
            "a.py": """
                def send(to, «count»=1): ...
                def defaults(): return {"count": 1}
                OPTIONS = {"«count»": 2}
                def other(OPTIONS): return OPTIONS["count"]
                send("a", **{**OPTIONS}), send("a", 1, **defaults())
                send("a", **‹defaults›())
            """
        },
    ),
    "a shared name beside its owner's in a document": Case(
        "Cart.total",
        {
            "a.py": CLASSES,
            "README.md": """
                A Cart has a `‹total›`.

                An Invoice has a `total`.

                ```python
                basket.‹total›()
                ```
            """,
        },
    ),
    "paths and modules that are put together": Case(
        "shop.cart:total",
        {
            **SHOP,
            "mirror.py": "import shop\nglobals().update(vars(shop))\n",
            "shop/lazy.py": """
                TABLE = {"«total»": ".cart"}
                GROUPS = {"cart": ["‹total›"]}
                def __getattr__(name): ...
            """,
            "test_it.py": """
                import importlib, sys, shop
                from unittest.mock import patch
                from shop.lazy import «total» as lazily
                import mirror
                shop.lazy.«total», mirror.‹total›
                class Other:
                    total = 1
                HOME = "shop.cart"
                patch(f"{HOME}.«total»"), patch(HOME + ".«total»"), f"{Other}.total"
                patch.object(target=shop, attribute="«total»")
                sys.modules["shop.cart"].«total», importlib.import_module(".cart", "shop").«total»
                __import__("shop.cart", fromlist=["x"]).«total»
                importlib.import_module(sys.argv[1]).‹total›
                def test(monkeypatch): monkeypatch.setitem(shop.__dict__, "«total»", 1)
            """,
            "a.rst": ".. literalinclude:: shop/cart.py\n   :pyobject: «total»\n",
            "b.md": """
                See [«total»][shop.cart.«total»], and [total][] in all.

                    $ python -c "from shop import «total»; «total»()"
            """,
        },
    ),
    "a class, and an attribute named after it": Case(
        "a.py:Cart",
        {"a.py": "class «Cart»: ...\nclass Test:\n    Cart = «Cart»\n", "a.md": "Add `«Cart»`.\n"},
    ),
    "an enumeration's own members": Case(
        "Item.value",
        {
            "a.py": """
                import enum
                class Item:
                    «value» = 1
                class Colour(enum.Enum):
                    RED = make()
                Colour.RED.value, [c.value for c in Colour]
            """
        },
    ),
    "type comments": Case(
        "Cart", {"a.py": "class «Cart»: ...\nx = []  # type: list[«Cart»]\n# Cart before horse\n"}
    ),
    "attributes in format fields and docstrings": Case(
        "Cart.size",
        {
            "a.py": '''
                class Cart:
                    """Its size matters.

                    Attributes:
                        «size»: how big.
                    """
                    «size» = 1
                class Box:
                    size = 2
                "{0.«size»} {b.size}".format(Cart(), b=Box())
            '''
        },
    ),
    "typed dictionaries": Case(
        "Row.size",
        {
            "a.py": """
                from typing import TypedDict
                class Row(TypedDict):
                    «size»: int
                def f(row: Row, other) -> Row:
                    other["‹size›"]
                    return {"«size»": row["«size»"]}
            """
        },
    ),
    "parameters through getattr, mocks and directives": Case(
        "Cart.add(count)",
        {
            "a.py": """
                class Cart:
                    def add(self, «count»): ...
                getattr(Cart(), "add")(«count»=1)
                def test(cart): cart.add.assert_called_with(‹count›=1)
                def test_other(cart): cart.drop.assert_called_with(count=1)
            """,
            "a.rst": ".. method:: add\n\n   :param «count»:\n.. method:: b\n\n   :param count:\n",
        },
    ),
    "protocol": Case(
        "Sized.weigh",
        {
            "a.py": """
                from typing import Protocol
                class Sized(Protocol):
                    def «weigh»(self): ...
                class Box:
                    def «weigh»(self): ...
            """
        },
    ),
    "attributes": Case(
        "Item.price",
        {
            "a.py": """
                from dataclasses import dataclass, replace
                @dataclass
                class Item:
                    «price»: int
                class Sale(Item):
                    __slots__ = ("«price»",)
                    def __init__(self, price):
                        self.«price» = price
                replace(Item(«price»=1), «price»=2), Sale(price=1), {"price": 1}
                match Item(1):
                    case Item(«price»=price): ...
            """
        },
    ),
    "parameters": Case(
        "Cart.add(count)",
        {
            "a.py": '''
                from functools import partial
                class Cart:
                    def add(self, «count»=1):
                        """Add to the count.

                        :param «count»: how many.
                        """
                        return lambda: «count», lambda count: count
                class Big(Cart):
                    def add(self, «count»): super().add(«count»=«count»)
                def fill(**options): Cart().add(**options)
                def other(count): ...
                fill(«count»=1), other(count=1), partial(Cart().add, «count»=2)
                Cart().add(**{"«count»": 1}), {"count": 1}
            '''
        },
    ),
    "constructor parameters": Case(
        "Cart.__init__(size)",
        {
            "a.py": """
                class Cart:
                    def __init__(self, «size»): self.size = «size»
                class Plain(Cart): ...
                class Own(Cart):
                    def __init__(self, size): super().__init__(«size»=size)
                Cart(«size»=1), Plain(«size»=1), Own(size=1)
            """
        },
    ),
    "fields as keys": Case(
        "Item.price",
        {
            "a.py": """
                import dataclasses
                from dataclasses import asdict, dataclass
                @dataclass
                class Item:
                    «price»: int
                asdict(Item(1))["«price»"], dataclasses.asdict(Item(1)).get("«price»")
                row = asdict(Item(1))
                row["‹price›"]
            """,
            "b.py": "menu = {'price': 1}\n",
        },
    ),
    "templates": Case(
        "Cart.total",
        {
            "a.py": CLASSES + "    PAGE = '{{ basket.‹total›() }}'\n",
            "cart.py": "",
            "templates/a.html": "<p>The total: {{ cart.‹total›() }}</p>\n",
            "templates/mail.txt": "{% if order.‹total› %}\n",
            "guide.md": "Write {{ order.total }} for it.\n",
        },
    ),
    "fixtures": Case(
        "conftest.py:cart",
        {
            "conftest.py": "import pytest\n@pytest.fixture\ndef «cart»(): ...\n",
            "test_a.py": "def test(«cart»):\n    assert «cart»\ndef helper(cart): ...\n",
        },
    ),
    "visitors": Case(
        "Leaf",
        {
            "a.py": """
                class «Leaf»: ...
                class Visitor:
                    def visit(self, node): getattr(self, f"visit_{type(node).__name__}")()
                    def visit_«Leaf»(self): ...
                    def test_Leaf(self): ...
            """
        },
    ),
}

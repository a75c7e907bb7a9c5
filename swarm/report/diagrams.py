"""The segments and their dependencies, for Mermaid and for Graphviz."""

import math
import re
from collections import Counter

from segmenters.errors import BadInput
from swarm.plurals import counted
from swarm.report.account import Account
from swarm.report.graph import Graph, Link, Node
from swarm.report.words import one_line

_MERMAID_EDGES = 400
"""Mermaid refuses more than 500 edges, or 50,000 characters."""
_MERMAID_NODES = 200
_STRONGEST = 3
_FILLS = {"failed": "#fbd9d7", "doubt": "#fcebc0", "model": "#e4dcfb", "program": "#d3e8fa"}


def mermaid(account: Account) -> str:
    """A large repository is drawn by folder, and a dense graph with its strongest edges only."""
    graph = account.folders or _required(account)
    nodes = graph.nodes[:_MERMAID_NODES]
    names = {node.id: f"n{number}" for number, node in enumerate(nodes, 1)}
    links = _strongest([link for link in graph.links if link[0] in names and link[1] in names])
    lines = ["flowchart TD"]
    if len(links) < len(graph.links) or len(nodes) < len(graph.nodes):
        shown = f"{len(nodes)} of {len(graph.nodes)} nodes, and the strongest {len(links)}"
        lines.append(f"  %% {shown} of {len(graph.links)} edges. --format dot has them all.")
    for node in nodes:
        label = "<br>".join(
            re.sub(r"[^\w ,./()-]|_|^-|(?<=\d)[.)](?= )", _entity, line) for line in _label(node)
        )
        style = f":::{node.outcome}" if node.outcome in _FILLS else ""
        lines.append(f'  {names[node.id]}["{label}"]{style}')
    lines += [f"  {names[a]} -->|{weight}| {names[b]}" for a, b, weight in links]
    used = [outcome for outcome in _FILLS if any(node.outcome == outcome for node in nodes)]
    lines += [f"  classDef {outcome} fill:{_FILLS[outcome]},color:#1c2128" for outcome in used]
    return "\n".join(lines) + "\n"


def dot(account: Account) -> str:
    """Every segment and every edge."""
    graph = _required(account)
    lines = [
        f"digraph {_quoted(account.record.charter.name)} {{",
        '  node [shape=box, style="rounded,filled", fontname="Helvetica"];',
    ]
    for node in graph.nodes:
        fill = _FILLS.get(node.outcome, "#f2f3f5")
        lines.append(f'  {_quoted(node.id)} [label={_quoted(*_label(node))}, fillcolor="{fill}"];')
    for source, target, weight in graph.links:
        looks = f"weight={weight}, penwidth={1 + math.log10(weight):.1f}"
        lines.append(f"  {_quoted(source)} -> {_quoted(target)} [{looks}];")
    return "\n".join([*lines, "}"]) + "\n"


def _required(account: Account) -> Graph:
    if not account.segments.nodes:
        run = account.record.journal.folder.id
        raise BadInput(f"The run {run} has no segments to draw. Try --format markdown.")
    return account.segments


def _label(node: Node) -> list[str]:
    what = counted(len(node.segments), "segment") if node.segments else node.id
    return [one_line(node.name, 60), f"{what}, {counted(node.tokens, 'token')}"]


def _strongest(links: list[Link]) -> list[Link]:
    """`links` has the heaviest first."""
    if len(links) <= 40:
        return links
    taken: Counter[str] = Counter()
    kept = []
    for link in links:
        taken[link[0]] += 1
        kept += [link] if taken[link[0]] <= _STRONGEST else []
    return kept[:_MERMAID_EDGES]


def _entity(match: re.Match[str]) -> str:
    return f"#{ord(match[0])};"


def _quoted(*lines: str) -> str:
    plain = (re.sub(r'["\\]', r"\\\g<0>", one_line(line)).replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(plain) + '"'

"""Cut a dependency graph into clusters that fit a budget and cut few imported names."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping

from segmenters.topology import Edge

Ties = list[dict[int, int]]
"""How many names pass between each two files, by their places in path order."""


def cluster(tokens: Mapping[str, int], edges: Iterable[Edge], budget: int) -> list[list[str]]:
    """Every path in one cluster. Only a single file can be over the budget."""
    paths = sorted(tokens)
    sizes, ties = [tokens[path] for path in paths], _ties(paths, edges)
    homes = _merge_connected(sizes, ties, budget)
    _move_strays(homes, sizes, ties, budget)
    connected: dict[int, list[str]] = defaultdict(list)
    for path, home in zip(paths, homes, strict=True):
        connected[home].append(path)
    groups = _join_neighbours(list(connected.values()), tokens, budget)
    return sorted(sorted(group) for group in _pack(groups, tokens, budget))


def _merge_connected(sizes: list[int], file_ties: Ties, budget: int) -> list[int]:
    """Each file's group. Merge greedily: first the pair with the most names for its size."""
    members = {at: [at] for at in range(len(sizes))}
    size, ties = list(sizes), [dict(others) for others in file_ties]

    def rank(a: int, b: int) -> tuple[float, int, int]:
        score = -ties[a][b] / (size[a] + size[b] + 1)
        return (score, a, b) if a < b else (score, b, a)

    queue = [rank(a, b) for a in members for b in ties[a] if a < b and size[a] + size[b] <= budget]
    heapq.heapify(queue)
    while queue:
        _, a, b = entry = heapq.heappop(queue)
        if b not in ties[a] or size[a] + size[b] > budget:
            continue
        # Growth only lowers a pair's rank, so that can wait until the pair comes up.
        if entry != (now := rank(a, b)):
            heapq.heappush(queue, now)
            continue
        members[a] += members.pop(b)
        size[a] += size[b]
        taken_over, ties[b] = ties[b], {}
        for other, weight in taken_over.items():
            del ties[other][b]
            if other != a and size[a] + size[other] <= budget:
                ties[a][other] = ties[other][a] = ties[a].get(other, 0) + weight
                heapq.heappush(queue, rank(a, other))
    homes = {file: group for group, files in members.items() for file in files}
    return [homes[file] for file in range(len(sizes))]


def _move_strays(homes: list[int], sizes: list[int], ties: Ties, budget: int) -> None:
    """An early merge may have been a poor one: a file goes where it has more ties, if it fits."""
    used = [0] * len(sizes)
    for home, size in zip(homes, sizes, strict=True):
        used[home] += size
    for file, others in enumerate(ties):
        home, most = homes[file], budget - sizes[file]
        pulls = {home: 0}
        for other, weight in others.items():
            if (group := homes[other]) == home or used[group] <= most:
                pulls[group] = pulls.get(group, 0) + weight
        if (strongest := max(pulls.values())) > pulls[home]:
            homes[file] = min(group for group, pull in pulls.items() if pull == strongest)
            used[home] -= sizes[file]
            used[homes[file]] += sizes[file]


def _ties(paths: list[str], edges: Iterable[Edge]) -> Ties:
    place = {path: at for at, path in enumerate(paths)}
    ties: Ties = [{} for _ in paths]
    for edge in edges:
        a, b = place.get(edge.source), place.get(edge.to)
        if a is not None and b is not None and a != b:
            ties[a][b] = ties[b][a] = ties[a].get(b, 0) + len(edge.names)
    return ties


def _size(group: list[str], tokens: Mapping[str, int]) -> int:
    return sum(tokens[path] for path in group)


def _join_neighbours(
    groups: list[list[str]], tokens: Mapping[str, int], budget: int
) -> list[list[str]]:
    """Files that import nothing (docs, settings) belong with those that lie next to them."""
    joined: list[list[str]] = []
    room = 0
    for group in sorted(groups, key=min):
        size = _size(group, tokens)
        if joined and size <= room:
            joined[-1] += group
            room -= size
        else:
            joined.append(list(group))
            room = budget - size
    return joined


def _pack(groups: list[list[str]], tokens: Mapping[str, int], budget: int) -> list[list[str]]:
    """Each segment costs model calls, so fill the room that is left, largest group first."""
    packed: list[list[str]] = []
    # Two heaps: the segments that the group in hand fits, by place, and the rest, by size.
    fitting: list[tuple[int, int]] = []
    too_full: list[tuple[int, int]] = []
    for group in sorted(groups, key=lambda group: (-_size(group, tokens), min(group))):
        size = _size(group, tokens)
        while too_full and too_full[0][0] + size <= budget:
            used, at = heapq.heappop(too_full)
            heapq.heappush(fitting, (at, used))
        if fitting:
            at, used = heapq.heappop(fitting)
            packed[at] += group
        else:
            at, used = len(packed), 0
            packed.append(group)
        heapq.heappush(too_full, (used + size, at))
    return packed

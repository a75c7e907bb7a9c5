import networkx
from hypothesis import given
from hypothesis import strategies as st

from segmenters.cycles import cycles
from segmenters.partition import cluster
from segmenters.topology import Edge

PATHS = [f"p{number % 3}/m{number}.py" for number in range(14)]
PAIRS = st.lists(st.tuples(st.sampled_from(PATHS), st.sampled_from(PATHS)), unique=True)


@given(st.lists(st.integers(0, 150), min_size=14, max_size=14), PAIRS, st.randoms())
def test_each_file_is_in_one_cluster_within_the_budget_in_any_order(sizes, pairs, random):
    tokens = dict(zip(PATHS, sizes, strict=True))
    edges = [Edge(source=a, to=b, names=("x",)) for a, b in pairs]
    clusters = cluster(tokens, edges, 100)
    assert sorted(path for group in clusters for path in group) == sorted(PATHS)
    assert all(len(group) == 1 or sum(map(tokens.get, group)) <= 100 for group in clusters)
    random.shuffle(edges)
    assert cluster(dict(random.sample(list(tokens.items()), 14)), edges, 100) == clusters


def test_files_that_import_each_other_stay_together_whatever_their_paths():
    edges = [Edge(source="a", to="c", names=("f", "g")), Edge(source="b", to="d", names=("h", "i"))]
    edges.append(Edge(source="a", to="b", names=("j",)))
    assert cluster(dict.fromkeys("abcd", 50), edges, 100) == [["a", "c"], ["b", "d"]]


def test_a_file_leaves_an_early_partner_for_a_group_that_it_has_more_ties_to():
    ties = {("a", "b"): 3, ("a", "x"): 2, ("a", "y"): 2, ("x", "y"): 9}
    edges = [Edge(source=a, to=b, names=("n",) * count) for (a, b), count in ties.items()]
    assert cluster({"a": 10, "b": 30, "x": 40, "y": 40}, edges, 100) == [["a", "x", "y"], ["b"]]


@given(PAIRS)
def test_cycles_are_those_that_networkx_finds(pairs):
    tangles = networkx.strongly_connected_components(networkx.DiGraph(pairs))
    expected = sorted(tuple(sorted(tangle)) for tangle in tangles if len(tangle) > 1)
    assert list(cycles(Edge(source=a, to=b, names=()) for a, b in pairs)) == expected


def test_a_cycle_may_be_longer_than_the_stack():
    edges = [Edge(source=str(n), to=str((n + 1) % 5_000), names=()) for n in range(5_000)]
    assert [len(cycle) for cycle in cycles(edges)] == [5_000]

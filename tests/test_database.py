"""Queries reach their least fixed point, whichever is asked first. Plain iteration checks them on random graphs."""

from collections import Counter
from random import Random

import pytest

from ax_audit.database import Database, Reachable, closure, lazy, memo


def random_graph(random):
    nodes = range(random.randint(1, 12))
    return {node: random.choices(nodes, k=random.randint(0, 3)) for node in nodes}


def least_fixed_point(nodes, equation):
    answers = {node: set() for node in nodes}
    while (grown := {node: set(equation(node, answers.get)) for node in nodes}) != answers:
        answers = grown
    return answers


def query_of(equation, root=None):
    ask = Database().query(lambda node: equation(node, ask), root)
    return ask


def reaches(graph):
    return lambda node, ask: [node, *(each for other in graph[node] for each in ask(other))]


def adds_up(graph):
    """An answer changes as it goes round, so a cycle takes several turns."""
    return lambda node, ask: [0, *((each + node) % 7 for other in graph[node] for each in ask(other))]


def asks_what_it_learns(graph):
    """As with a call of a parameter, an answer says what to ask next."""
    return lambda node, ask: [*graph[node][:1], *(z for x in graph[node][1:] for y in ask(x) for z in ask(y))]


@pytest.mark.parametrize("equations", [reaches, adds_up, asks_what_it_learns])
def test_a_cycle_gets_its_least_fixed_point_in_any_order(equations):
    for random in map(Random, range(400)):
        graph = random_graph(random)
        wanted = least_fixed_point(graph, equations(graph))
        for _ in range(3):
            ask = query_of(equations(graph))
            answers = {node: sorted(ask(node)) for node in random.sample(list(graph), len(graph))}
            assert answers == {node: sorted(each) for node, each in wanted.items()}, graph


def test_a_cycle_may_run_through_two_queries():
    database = Database()
    even = database.query(lambda: [0, *(each + 1 for each in odd() if each < 6)])
    odd = database.query(lambda: [each + 1 for each in even()])
    assert (odd(), even()) == ((1, 3, 5, 7), (0, 2, 4, 6))


def test_a_query_outside_any_cycle_is_computed_once():
    graph, computed = {0: [1, 2], 1: [3], 2: [3, 0], 3: [4], 4: []}, Counter()
    ask = query_of(lambda node, ask: computed.update([node]) or reaches(graph)(node, ask))
    assert set(ask(0)) == set(graph)
    assert (computed[3], computed[4]) == (1, 1)
    before = computed.copy()
    assert [len(ask(node)) for node in graph] == [5, 3, 5, 2, 1]
    assert computed == before


def test_widening_ends_a_cycle_that_would_grow_for_ever():
    ask = query_of(lambda node, ask: [node, *(f"{each}.next" for each in ask("ba"[node == "b"]))], lambda each: each[0])
    assert {each[0] for each in ask("a")} == {each[0] for each in ask("b")} == {"a", "b"}


def test_an_error_leaves_no_half_answer_behind():
    graph, errors = {0: [1], 1: [0, 2], 2: [1]}, [KeyError()]

    def equation(node, ask):
        if node == 2 and errors:
            raise errors.pop()
        return reaches(graph)(node, ask)

    ask = query_of(equation)
    with pytest.raises(KeyError):
        ask(0)
    assert [set(ask(node)) for node in (1, 0, 2)] == [set(graph)] * 3


def test_reachable_agrees_with_plain_iteration_and_expands_each_node_once():
    for random in map(Random, range(400)):
        graph, expanded = random_graph(random), []
        wanted = least_fixed_point(graph, reaches(graph))
        reach = Reachable(lambda node, graph=graph, log=expanded: log.append(node) or ([node // 2] * 2, graph[node]))
        for node in random.sample(list(graph), len(graph)):
            assert sorted(reach.of([node])) == sorted({each // 2 for each in wanted[node]}), graph
        assert sorted(expanded) == list(graph)


def test_reachable_joins_several_starts_and_needs_no_deep_stack():
    reach = Reachable(lambda node: ([node] if node % 10_000 == 0 else [], [node - 1] if node > 0 else []))
    assert sorted(reach.of([-10_000, 20_000])) == [-10_000, 0, 10_000, 20_000]
    assert reach.of([]) == []


def test_closure_lists_the_nearest_first_and_each_once():
    graph = {"a": "bc", "b": "da", "c": "e", "d": "f", "e": "", "f": "b", "g": "a"}
    assert "".join(closure("aa", graph.get)) == "abcdef"


def test_memo_and_lazy_compute_once_even_what_is_none():
    asked = []
    ask = memo(lambda *arguments: asked.append(arguments))

    class Owner:
        @lazy
        def value(self):
            asked.append("value")

    owner = Owner()
    assert [ask(1, 2), ask(1, 2), ask(2), owner.value, owner.value] == [None] * 5
    assert asked == [(1, 2), (2,), "value"]


def test_a_member_of_a_cycle_is_not_redone_for_an_answer_that_it_never_read():
    computed = Counter()

    def equation(node, ask):
        computed[node] += 1
        if node == "count":
            return [0, *ask("aside"), *(each + 1 for each in ask("count") if each < 20)]
        return [each for each in ask("count") if each < 0] if node == "filter" else ask("filter")

    assert query_of(equation)("count") == tuple(range(21))
    assert computed["filter"] > 1
    assert computed["aside"] == 1

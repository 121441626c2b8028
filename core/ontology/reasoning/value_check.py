"""Checks that the unnamed data values of a finished completion graph can exist."""

from .completion import LABEL, LOGIC, CompletionGraph
from .normal_form import DIFFERENT
from .unnamed_values import ValueDemand, can_overlap, has_values


def check_values(graph: CompletionGraph) -> list[ValueDemand]:
    """The values that could be neither found nor ruled out. Stops early if it adds a choice or a clash to the graph."""
    forms, undecided = graph.form.forms, []
    ranges = {number for number, form in enumerate(forms) if form[0] == "data"}
    for x in [x for x, labels in graph.labels.items() if x[0] == "?" and not ranges.isdisjoint(labels)]:
        if x in graph.merged:
            continue
        inside = sorted(graph.labels[x] & ranges)
        negated = {forms[number][1]: number for number in sorted(graph.labels[x]) if forms[number][0] == "not"}
        listed = [number for number in negated if forms[number][0] == "one"]
        others = graph.neighbours(x, DIFFERENT) + graph.neighbours(x, DIFFERENT ^ 1)
        within = tuple(forms[number] for number in inside)
        # A model also takes a value to be outside each range that an axiom asks about, unless it is labelled.
        assumed = [n for n in graph.form.data_ranges if n not in inside and n not in negated]
        assumed = [number for number in assumed if can_overlap(forms[number], within)]
        outside = [number for number in negated if number in ranges]
        demand = ValueDemand(
            within,
            tuple(forms[number] for number in outside + assumed),
            tuple(value for number in listed for value in forms[number][1:]),
            1 + len(set(others)),
        )
        if (verdict := has_values(demand)) is True:
            continue
        if assumed:
            graph.add_choice(x, assumed[0])
            return []
        if verdict is False:
            labels = [*inside, *(negated[number] for number in outside + listed)]
            graph.clashes.append((LOGIC, *((x, LABEL, number) for number in labels)))
            return []
        undecided.append(demand)
    return list(dict.fromkeys(undecided))

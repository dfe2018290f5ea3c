"""The graph. A route is data in the catalog, so adding one never changes this file."""

from functools import partial
from typing import Literal

from langgraph.graph import END, START, StateGraph

from mindgate.decision import Action
from mindgate.graph import steps
from mindgate.graph.state import Context, Input, Output, State
from mindgate.nodes.resources import Resources

Graph = StateGraph[State, Context, Input, Output]

_BRANCHES = (steps.converse, steps.memory_read, steps.memory_write, steps.route, steps.clarify)


def build_graph(resources: Resources, takes: type[Input] = Input) -> Graph:
    graph = StateGraph(State, Context, input_schema=takes, output_schema=Output)
    for step in (steps.begin, steps.read, steps.classify, *_BRANCHES, steps.speak, steps.record):
        graph.add_node(step.__name__, partial(step, resources))
    graph.add_edge(START, "begin")
    graph.add_edge("begin", "read")
    graph.add_edge("read", "classify")
    graph.add_conditional_edges("classify", choose_branch, [*(b.__name__ for b in _BRANCHES), END])
    for branch in _BRANCHES:
        graph.add_edge(branch.__name__, "speak")
    graph.add_edge("speak", "record")
    graph.add_edge("record", END)
    return graph


def choose_branch(state: State) -> Action | Literal["__end__"]:
    return "__end__" if state["request"].route_only else state["decision"].action

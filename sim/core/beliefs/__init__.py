"""The types of belief. Reports, scores and the viewer's panels follow these, not the kind of agent."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from whyworlds.core.events import is_hidden
from whyworlds.core.world import Truth

if TYPE_CHECKING:
    import networkx as nx


class Section(NamedTuple):
    """A table of plain text, for the terminal or a notebook. With no `columns`, each row is one line."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


class Belief:
    """One part of what an agent believes: a snapshot, which later events leave as it is."""

    def report(self) -> dict[str, Any]:
        """The keys that this belief adds to its agent's report, as JSON data."""
        return {}

    def score(self, truth: Truth) -> dict[str, float]:
        """Finite numbers, against as much of the truth as is known."""
        return {}

    def sections(self, truth: Truth) -> Sequence[Section]:
        """The belief for a person to read."""
        return ()

    def links(self) -> Iterator[tuple[str, str, dict[str, str | float]]]:
        """The edges of the believed causal graph, each with its attributes."""
        return iter(())


B = TypeVar("B", bound=Belief)


class Beliefs(tuple[Belief, ...]):
    """All that one agent believes at one moment."""

    def find(self, kind: type[B]) -> B | None:
        return next((belief for belief in self if isinstance(belief, kind)), None)

    def report(self) -> dict[str, Any]:
        return {key: value for belief in self for key, value in belief.report().items()}

    def score(self, truth: Truth) -> dict[str, float]:
        return {name: value for belief in self for name, value in belief.score(truth).items()}

    def sections(self, truth: Truth) -> list[Section]:
        return [section for belief in self for section in belief.sections(truth)]

    def graph(self) -> "nx.DiGraph[str]":
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        for belief in self:
            for cause, effect, attributes in belief.links():
                if not graph.has_edge(cause, effect):  # the first rule to link a pair is its strongest
                    graph.add_edge(cause, effect, **attributes)
        for node in graph:
            graph.nodes[node]["hidden"] = is_hidden(node)
        return graph

"""A study's cells, which are the questions asked about each stimulus, and the counts of answers in them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyworlds.core.delays import Floats
from whyworlds.core.errors import InputError, require_known, suggest
from whyworlds.loading.source import Source
from whyworlds.studies.questions import Answers, Question, offered, pair
from whyworlds.studies.stimuli import Stimulus
from whyworlds.studies.study import Judgements, Study
from whyworlds.tables import number, open_table
from whyworlds.tables.table import folded

Key = tuple[str, ...]


class Cell(NamedTuple):
    stimulus: Key
    question: Question
    options: Sequence[str]
    members: Sequence[int]
    """The stimuli that match; a model's answers are averaged over them."""
    group: str | None


@dataclass(frozen=True)
class Design:
    study: Study
    cells: Sequence[Cell]

    @cached_property
    def on_offer(self) -> NDArray[np.bool_]:
        """By cell and option. Cells with fewer options are padded."""
        sizes = np.array([len(cell.options) for cell in self.cells])
        return np.asarray(np.arange(sizes.max()) < sizes[:, None])

    def beliefs(self, answers: Sequence[Answers]) -> Floats:
        """A model's probability for each cell and option."""
        beliefs = np.zeros(self.on_offer.shape)
        for row, cell in zip(beliefs, self.cells, strict=True):
            for member in cell.members:
                found = offered(answers[member].get(cell.question, {}), self.study)
                row[: len(cell.options)] += [found.get(option, 0) for option in cell.options]
            row /= len(cell.members)
        return beliefs


class Data(NamedTuple):
    design: Design
    counts: Floats
    """By participant, cell and option."""
    participants: Sequence[str] | None
    """None where the table holds only totals."""


class Menu:
    """What can be asked and answered about each stimulus, going by what the models answer."""

    def __init__(
        self, study: Study, stimuli: Sequence[Stimulus], answers: Sequence[Sequence[Answers]]
    ) -> None:
        self._study, self._stimuli, self._answers = study, stimuli, answers
        self.members: dict[Key, list[int]] = defaultdict(list)
        known = {answer for model in answers for each in model for found in each.values() for answer in found}
        for name, covered in (study.options or {}).items():
            for answer in covered:
                require_known(answer, sorted(known), "answer", "options", name)
        facts = {folded(name): name for name in stimuli[0].facts}
        self.columns = study.judgements.stimulus if study.judgements else list(facts.values())[:1]
        names = [
            facts.get(folded(column), column if study.recorded else "stimulus") for column in self.columns
        ]
        for name in names:
            require_known(name, facts.values(), "column of the stimuli", "judgements", "stimulus")
        for index, stimulus in enumerate(stimuli):
            self.members[tuple(stimulus.facts[name] for name in names)].append(index)

    def cells(self, key: Key) -> dict[Question, Cell]:
        members, options = self.members[key], defaultdict[Question, dict[str, float]](dict)
        for answers in (model[member] for model in self._answers for member in members):
            for question, found in answers.items():
                options[question].update(offered(found, self._study))
        group = self._stimuli[members[0]].group
        return {
            question: Cell(key, question, sorted(names), members, group)
            for question, names in options.items()
        }

    def whole(self) -> Design:
        """Every question about every stimulus, and each pair in one order only."""
        cells = [cell for key in self.members for q, cell in self.cells(key).items() if q <= q[::-1]]
        if not cells:
            raise InputError("no model can explain any stimulus", "Change the models.", path=("models",))
        return Design(self._study, cells)


def read_judgements(study: Study, columns: Judgements, source: Source, menu: Menu) -> Data:
    rows, tally = _Rows(menu), Counter[tuple[str, int, int]]()
    with open_table(source.folder / columns.path, [*columns.stimulus, columns.response]) as table:
        count, who = (
            table.require(name) if name else table.find(usual)
            for name, usual in ((columns.count, "count"), (columns.participant, "participant"))
        )
        headings = [columns.response, *[columns.question] * (study.ask == "pairs"), *columns.stimulus]
        selected = ["1" if count is None else number(table, count), "''" if who is None else f"c{who}"]
        texts = [f"coalesce(c{table.require(heading)}, '')" for heading in headings]
        for index, (times, participant, response, *about) in enumerate(table.select(*selected, *texts)):
            try:
                if response:  # else the question was skipped, or the row is empty
                    if times is None or times < 0 or times % 1 or participant is None:
                        what = "participant" if participant is None else "whole count of zero or more"
                        raise InputError(f"this row has no {what}", "Fill it in.")
                    tally[participant, *rows.place(response, *about)] += times
            except InputError as error:
                raise InputError(error.cause, error.mend, where=table.where(index)) from None
        if not tally.total():
            raise InputError("it holds no judgements", "Add a row for each answer.", where=table.label)
    design = Design(study, rows.cells)
    participants = {name: index for index, name in enumerate(dict.fromkeys(name for name, *_ in tally))}
    counts = np.zeros((len(participants), *design.on_offer.shape))
    for (participant, cell, option), times in tally.items():
        counts[participants[participant], cell, option] = times
    return Data(design, counts, None if who is None else list(participants))


class _Rows:
    """Finds the cell and the option that a row of the table means."""

    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        self._keys = {", ".join(key): key for key in menu.members}
        self._places: dict[tuple[str, ...], int] = {}
        self.cells: list[Cell] = []

    def place(self, response: str, *about: str) -> tuple[int, int]:
        if about not in self._places:
            *question, stimulus = (
                *about[: -len(self._menu.columns)],
                ", ".join(about[-len(self._menu.columns) :]),
            )
            cells = self._menu.cells(self._keys[_spelt(stimulus, self._keys, "stimulus")])
            if not cells:
                raise InputError(f"no model can explain the stimulus '{stimulus}'", "Change the models.")
            cell = cells[pair(question[0], cells) if question else ()]
            if cell not in self.cells:
                self.cells.append(cell)
            self._places[about] = self.cells.index(cell)
        options = {name: index for index, name in enumerate(self.cells[self._places[about]].options)}
        return self._places[about], options[_spelt(response, options, "response")]


def _spelt(text: str, known: Mapping[str, object], what: str) -> str:
    """The known name that differs from `text` in letter case and spacing at most."""
    found = [name for name in known if name.casefold().split() == text.casefold().split()]
    if text not in known and len(found) != 1:
        raise InputError(f"unknown {what} '{text}'", suggest(text, known))
    return text if text in known else found[0]

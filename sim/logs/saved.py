"""Rules from a file: a report, a scenario, a plain list, or a folder that `--out` wrote."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from whyworlds.core.errors import InputError, KeyPath
from whyworlds.core.manifest import MAX_BYTES
from whyworlds.core.rules import Rule
from whyworlds.loading.source import MAX_BYTES as MAX_YAML
from whyworlds.loading.source import Source, parse
from whyworlds.runs.recording import REPORT

Saved = str | PathLike[str] | Mapping[str, Any] | Sequence[Rule | Mapping[str, Any]]


def saved_rules(saved: Saved) -> list[Rule]:
    source = _source(saved)
    agents = source.data.get("agents")
    places: list[KeyPath] = [
        (),
        ("world",),
        *(("agents", name) for name in (agents if isinstance(agents, dict) else ())),
    ]
    for place in places:
        holder: Any = source.data
        for key in place:
            holder = holder.get(key)
        if isinstance(holder, dict) and isinstance(rules := holder.get("rules"), list):
            return [source.validate(Rule, rule, *place, "rules", index) for index, rule in enumerate(rules)]
    mend = "Name the folder that `learn --out` wrote, or its report.json or learned.yaml."
    raise InputError("it has no list of `rules`", mend, where=source.label)


def _json(text: bytes, label: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        mend = f"Name a whole report, of {MAX_BYTES:,} bytes at most."
        raise InputError(f"this is not JSON ({error})", mend, where=label) from None


def _source(saved: Saved) -> Source:
    label, data, tree = "rules", saved, None
    if isinstance(saved, str | PathLike):
        path = Path(saved) / REPORT if Path(saved).is_dir() else Path(saved)
        label = str(path)
        try:
            with path.open("rb") as file:
                text = file.read(MAX_BYTES)
        except OSError as error:
            raise InputError(f"cannot read it ({error.strerror})", "Check the path.", where=label) from None
        if path.suffix.lower() == ".json":  # YAML would read a report too, but only a short one
            data = _json(text, label)
        elif len(text) > MAX_YAML:
            raise InputError(f"it is over {MAX_YAML:,} bytes", "Name a report, as FILE.json.", where=label)
        else:
            data, tree = parse(text, label)
    if isinstance(data, Mapping):
        return Source(dict(data), label, tree=tree)
    return Source({"rules": list(data) if isinstance(data, list | tuple) else None}, label)

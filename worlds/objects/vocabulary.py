"""Ho's events, App, Disapp and Move, and the plain ones beside them."""

import re
from functools import lru_cache

from whyworlds.core.errors import InputError
from whyworlds.core.events import Event, is_hidden
from whyworlds.core.rules import Term

NOWHERE = "nowhere"
_ARITY = {"App": 2, "Disapp": 2, "Move": 3}


@lru_cache(maxsize=4096)
def event_of(label: str) -> Event:
    """The event behind a label, at time 0. App(12, L2) sets At(12), and carries it as an argument."""
    match = re.fullmatch(r"(App|Disapp|Move)\(([^=]*)", label)
    if not match:
        name, value, _ = Term.parse(label)
        return Event(0, 0.0, name, value, hidden=is_hidden(name))
    verb, parts = match[1], [part.strip() for part in match[2].removesuffix(")").split(",")]
    if not label.endswith(")") or len(parts) != _ARITY[verb] or not all(parts):
        raise InputError(
            f"'{label}' is not a whole event",
            'Write "App(object, place)", "Disapp(object, place)" or "Move(object, from, to)", in quotes.',
        )
    at, place = f"At({parts[0]})", NOWHERE if verb == "Disapp" else parts[-1]
    args = {at: place} if verb == "App" else None
    return Event(0, 0.0, f"{verb}({', '.join(parts)})", place, args, variable=at)


def spelt(label: str) -> str:
    """One spelling for each event, however it was spaced."""
    event = event_of(label)
    return event.label if isinstance(event.value, str) else label

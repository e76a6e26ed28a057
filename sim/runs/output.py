"""Files and folders that appear whole or not at all, and never in place of a user's own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from os.path import lexists
from pathlib import Path
from secrets import token_hex
from urllib.parse import quote

from whyworlds.core.errors import InputError, RunError


@contextmanager
def new_folder(out: str | PathLike[str]) -> Iterator[Path]:
    """A draft folder to fill, whose contents become `out` if nothing goes wrong. `out` may exist, empty."""
    target = Path(out)
    with _draft(target, inside=target.is_dir()) as draft:
        if target.exists() and not (target.is_dir() and all(each == draft for each in target.iterdir())):
            raise InputError(
                "it already exists and is not an empty folder", "Name a new folder.", where=str(out)
            )
        yield draft
        if draft.parent == target:
            for each in draft.iterdir():
                _place(each, target / each.name)
        else:
            _place(draft, target)


@contextmanager
def new_file(out: str | PathLike[str]) -> Iterator[Path]:
    """A draft path to write, with the same name, which becomes `out` if nothing goes wrong."""
    target = Path(out)
    if lexists(target):
        raise InputError("it already exists", "Name a new file, or delete this one.", where=str(out))
    with _draft(target, inside=False) as draft:
        yield draft / target.name
        _place(draft / target.name, target)


def file_name(name: str) -> str:
    """A user's name for something, made safe as part of a file's name."""
    return quote(name, safe=" ")[:200]


def _place(draft: Path, target: Path) -> None:
    """Something may have taken the name while the draft was written. Then both are kept."""
    if lexists(target):
        kept = draft.rename(target.with_stem(f"{target.stem}-{token_hex(4)}"))
        raise RunError(f"{target} appeared while it was being written, so ours is {kept}.")
    draft.rename(target)


@contextmanager
def _draft(target: Path, inside: bool) -> Iterator[Path]:
    draft = (target if inside else target.parent) / f".draft-{token_hex(4)}"
    try:
        draft.mkdir(parents=True)
    except OSError as error:
        raise InputError(
            f"cannot write there ({error.strerror})", "Name another place.", where=str(target)
        ) from None
    try:
        yield draft
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RunError(f"Could not write {target}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)

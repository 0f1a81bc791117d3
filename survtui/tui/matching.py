"""Which entries of a list a typed text stands for."""

_ON_A_KEYBOARD = str.maketrans({"−": "-", "–": "-", "×": "x", "’": "'"})


def _as_typed(text: str) -> str:
    return text.casefold().translate(_ON_A_KEYBOARD)


def _unspaced(text: str) -> str:
    return _as_typed(text).replace(" ", "")


def _holds_words(text: str, typed: str) -> bool:
    """Whether every typed word is somewhere in the text."""
    return all(word in _as_typed(text) for word in _as_typed(typed).split())


def best_matches(typed: str, options: dict[str, str], widely: bool = False) -> list[str]:
    """The names that hold the text, the closest first.

    Failing any, or after them if `widely`, come those whose description holds its words.
    """
    wanted = _unspaced(typed)
    names = [name for name in options if wanted in _unspaced(name)]
    names.sort(key=lambda name: (_unspaced(name) != wanted, not _unspaced(name).startswith(wanted)))
    if widely or not names:
        names += [name for name, description in options.items() if _holds_words(f"{name} {description}", typed)]
    return list(dict.fromkeys(names))

"""Which entries of a list a typed text stands for."""

_ON_A_KEYBOARD = str.maketrans({"−": "-", "–": "-", "×": "x", "’": "'"})


def _as_typed(text: str) -> str:
    return text.casefold().translate(_ON_A_KEYBOARD)


def _unspaced(text: str) -> str:
    return _as_typed(text).replace(" ", "")


def holds_words(text: str, typed: str) -> bool:
    """Whether every typed word is somewhere in the text."""
    return all(word in _as_typed(text) for word in _as_typed(typed).split())


def best_matches(typed: str, options: dict[str, str]) -> list[str]:
    """The names that hold the text, the closest first. Failing any, those whose description holds its words."""
    wanted = _unspaced(typed)
    names = [name for name in options if wanted in _unspaced(name)]
    if not names:
        return [name for name, description in options.items() if holds_words(f"{name} {description}", typed)]
    return sorted(names, key=lambda name: (_unspaced(name) != wanted, not _unspaced(name).startswith(wanted)))

"""The words that the finders look for, read from one data file for each language."""

from pathlib import Path

from language import data

_FOLDER = Path(__file__).parent / "data"


def words(name: str) -> str:
    """A pattern for any entry of the named list, in any language.

    Entries are patterns separated by white space, with `_` for a space. Longer ones are tried first.
    English entries match whole words, also when they are glued to digits or to Chinese.
    """
    chinese, english = (
        "|".join(sorted(data.load(_FOLDER, language).get(name, "").split(), key=len, reverse=True)).replace("_", " ")
        for language in ("zh", "en")
    )
    choices = [chinese, english and rf"(?<![A-Za-z])(?i:{english})(?![A-Za-z])"]
    return f"(?:{'|'.join(filter(None, choices))})"

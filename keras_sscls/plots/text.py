"""Users' text, made fit for a picture."""


def visible(text: str, longest: int) -> str:
    """One line of at most `longest` characters, with spaces for those that do not print."""
    shown = "".join(character if character.isprintable() else " " for character in text)
    return shown if len(shown) <= longest else shown[: longest - 1] + "…"

"""The library's messages, as the page shows them."""

from mien.models.downloads import HOW_TO_GET

_HOW_TO_GET = "Is this computer online? The manual's page on models says how to do without."


def for_the_page(message: object) -> str:
    """The advice for a missing model names options that only the command line has."""
    return str(message).replace(HOW_TO_GET, _HOW_TO_GET)

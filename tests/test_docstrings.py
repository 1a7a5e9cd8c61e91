"""Everything public has a docstring, and the examples in docstrings run."""

import doctest
import inspect
from importlib import import_module

import pytest

import mien
from mien import methods
from tests.conftest import ROOT
from tests.support.library import EXECUTOR

WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "src").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
EXAMPLES = [
    found
    for name in WITH_EXAMPLES
    for found in doctest.DocTestFinder().find(import_module(name))
    if found.examples
]
PUBLIC = {
    name: getattr(package, name)
    for package in (mien, methods)
    for name in package.__all__
    if not name.startswith("_")
}
PUBLIC |= {
    f"Library.{name}": member
    for name, member in inspect.getmembers(mien.Library)
    if not name.startswith("_")
}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_example_runs(example, request):
    source = "".join(step.source for step in example.examples)
    example.globs |= {"mien": mien, "Library": mien.Library}
    if not example.name.startswith(("mien.methods", "mien.numeric")):
        request.getfixturevalue("examples")
    if "library" in source:
        library = example.globs["library"] = mien.Library()
        request.addfinalizer(library.close)
        library.scan("Pictures", executor=EXECUTOR)
    doctest.DebugRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(example)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_explains_each_parameter(name):
    thing = PUBLIC[name]
    text = thing.__doc__ or ""
    assert text and not text.startswith(f"{name}(")  # which a dataclass makes by itself
    if inspect.isfunction(thing):
        parameters = set(inspect.signature(thing).parameters) - {"self"}
        assert [one for one in parameters if one not in text] == []

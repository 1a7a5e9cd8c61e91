import re

from hypothesis import example, given
from hypothesis import strategies as st

from mien.media.files.portable_names import Names, portable


@given(st.text(st.characters(), max_size=150))
@example("..")
@example("nul .txt")
@example("COM¹")
@example("caf\udce9 ")
@example("é" * 49 + "a .")
def test_any_text_gives_a_name_that_windows_takes(text):
    name = portable(text)
    assert 0 < len(name.encode()) <= 101
    assert not re.search(r'[\x00-\x1f<>:"/\\|?*]|^\.|[. ]$', name)
    assert name.split(".")[0].strip().upper() not in ("NUL", "CON", "COM¹")


def test_names_that_differ_in_case_or_unicode_form_are_numbered():
    names = Names(["A (2).JPG"])
    stems = ["a", "A", "a", "a (3)", "é", "e\u0301"]
    assert [names.claim(stem, ".jpg") for stem in stems] == [
        "a.jpg", "A (3).jpg", "a (4).jpg", "a (3) (2).jpg", "é.jpg", "e\u0301 (2).jpg"
    ]  # fmt: skip

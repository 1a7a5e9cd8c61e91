import pytest
from hypothesis import given
from hypothesis import strategies as st

from mien.datasets.class_list import read_class_list
from mien.errors import MienError

PLAIN = "name,photo,id,consent\nZoë Müller,a.jpg,1,yes\nBen O’Neil,b.jpg,2,no\n"


def read(tmp_path, text, encoding="utf-8", need="photo"):
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    return read_class_list(tmp_path / "list.csv", need)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8-sig"),
        (PLAIN.replace(",", ";").replace("\n", "\r\n"), "cp1252"),
        (PLAIN.replace(",", "\t"), "utf-16"),
        (PLAIN.replace("\n", "\r"), "mac-roman"),
        ("Class 3b; autumn,,,\n,,,\n" + PLAIN.replace("\nB", "\n,,,\n\nB") + ",,,\n", "utf-8"),
        ("sep=;\n" + PLAIN.replace(",", " ; "), "utf-8"),
        (PLAIN.replace("name,photo,id,consent", 'NAME,"Photo ",Student ID,Consent (Y/N)'), "utf-8"),
        (
            PLAIN.replace("name", "First name,Surname").replace(" M", ",M").replace(" O", ",O"),
            "utf-8",
        ),
        (PLAIN.replace("\nB", "\nName,Photo,ID,Consent\nB"), "utf-8"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    rows = read(tmp_path, text, encoding).rows
    assert [(row.name, row.photo, row.label, row.consent, row.problem) for row in rows] == [
        ("Zoë Müller", "a.jpg", "1", True, None),
        ("Ben O’Neil", "b.jpg", "2", False, None),
    ]


def test_only_a_plain_yes_is_consent(tmp_path):
    yes = ["Yes", " y", "TRUE", "1", "ja", "Oui", "✔️", "yes."]
    no = ["", "no", "N", "0", "x", "?", "yes?", "not yet", "yes but not online", "maybe", "2"]
    text = "name;consent\n" + "".join(f"p{n};{cell}\n" for n, cell in enumerate(yes + no))
    rows = read(tmp_path, text, need="consent").rows
    assert [row.consent for row in rows] == [True] * len(yes) + [False] * len(no)
    assert [row.unclear for row in rows if row.unclear] == no[4:]


def test_one_no_outweighs_a_yes_of_the_same_person(tmp_path):
    text = "name,id,consent\nAl,,yes\nal,,no\nBo,1,yes\nBo,2,no\nBo,,yes\n"
    text += "Cy,07,yes\nCy,7,\nDi,1,yes\nDi,,no"
    assert [row.who for row in read(tmp_path, text, need="consent").consenting()] == [("bo", "1")]


def test_bad_rows_say_why_and_the_others_are_read(tmp_path):
    text = (
        'name,consent\nAda,yes\n,yes\nDoe, Jane,yes\n?ukasz ?ó??,yes\n"Lee, Bo",yes\n"Cy,no\nDi,yes'
    )
    rows = read(tmp_path, text, need="consent").rows
    assert [row.name for row in rows if row.consent] == ["Ada", "Lee, Bo"]
    assert {row.line: row.problem.split()[2] for row in rows if row.problem} == {
        3: "no", 4: "more", 5: "the", 7: "in"
    }  # fmt: skip


def test_photos_are_found_as_windows_would_find_them(tmp_path):
    photo = tmp_path / "Portraits" / "Zoe\u0308.JPG"
    photo.parent.mkdir()
    photo.touch()
    typed = ["portraits\\zoë.jpg", ".\\Portraits\\Zoë", "C:\\Users\\x\\Portraits\\Zoë.JPG", photo]
    absent = ["Zoë.JPG", "", "x" * 300]
    found = read(tmp_path, "name,photo\n" + "".join(f"Z,{cell}\n" for cell in typed + absent))
    assert list(map(found.photo_finder(), found.rows)) == [photo] * 4 + [None] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("Ada,a.jpg", "no header"),
        ("name,photo\n,\n", "no one"),
        ("name,photo,Name\na,b,c", "two columns"),
        ("PK\3\4...", "workbook"),
    ],
)
def test_what_is_no_list_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(MienError, match=cause):
        read(tmp_path, text)


@given(
    st.integers(0, len(PLAIN)), st.binary(max_size=40) | st.text('",;\t\r\n\0\\/.').map(str.encode)
)
def test_damage_gives_rows_or_a_message(tmp_path_factory, place, damage):
    path = tmp_path_factory.mktemp("list") / "list.csv"
    path.write_bytes(PLAIN.encode()[:place] + damage + PLAIN.encode()[place:])
    try:
        found = read_class_list(path)
    except MienError as error:
        assert "list" in str(error)
    else:
        assert all(row.name or row.problem for row in found.rows)
        assert all(
            photo is None or photo.exists() for photo in map(found.photo_finder(), found.rows)
        )

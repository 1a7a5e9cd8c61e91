import io
import shutil
import threading

import cv2
import numpy as np
import pytest

import mien
from mien import Library, MienError
from mien.library.recognise import enrolling_calls
from mien.parallel.workers import Workers
from tests.support.drawn import photo
from tests.support.library import EXECUTOR
from tests.support.photos import encode


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Spares each call the start of a pool."""
    monkeypatch.setattr(enrolling_calls, "choose_workers", lambda _: Workers.borrowed(EXECUTOR))


def known(album, **people):
    """`Ada=[0, 0]` saves known/Ada/0.jpg and 1.jpg of person 0."""
    for name, shown in people.items():
        for number, person in enumerate(shown):
            album.add(f"known/{name}/{name}{number}.jpg", *np.atleast_1d(person))
    return album.folder / "known"


def named(album, *people):
    rows = album.library.identify(photo(*people, shot=77))
    return [row.name for row in sorted(rows, key=lambda row: row.box)]


def reasons(entries):
    return {entry.path.name: entry.reason for entry in entries}


def state(album):
    return [(f.id, f.person, f.name, f.confirmed) for f in album.library.faces()]


def test_a_class_list_keeps_namesakes_apart_and_lists_its_bad_rows(album):
    for number, name in enumerate(("a.JPG", "b.jpg", "c.jpg")):
        album.save(f"Portraits/{name}", photo(number), format="JPEG")
    rows = [
        "Class 3b;;", "ID;Name;Photo", "007;Zoë Lee;portraits\\a.jpg", ";;",
        "8;Zoë Lee;Portraits\\b",
        "9;Cy;Portraits/c.jpg", "10;Di;Portraits/none.jpg", "11;;Portraits/c.jpg", "12;Ed;",
    ]  # fmt: skip
    (table := album.folder / "list.csv").write_text("\r\n".join(rows), "cp1252")
    report = album.library.enroll(table)
    assert [one.reason for one in report.skipped] == [
        "row 7 (Di): there is no photo Portraits/none.jpg",
        "row 8: it has no name",
        "row 9 (Ed): it names no photo",
    ]
    assert "encoding was guessed, which gave Zoë Lee" in report.warnings[0].reason
    people = album.library.people(named=True)
    assert [(one.name, one.label) for one in people] == [
        ("Zoë Lee", "007"),
        ("Zoë Lee", "8"),
        ("Cy", "9"),
    ]
    assert [folder.path.name for folder in album.library.status().folders] == ["Portraits"]

    album.library.name(people[1].id, "Zoe Leigh")
    album.add("Portraits/b2.jpg", 1)
    again = [*rows[:2], "7;ZOË LEE;Portraits/a.JPG", *rows[4:6], "8;Zoë Lee;Portraits/b2.jpg"]
    table.write_text("\n".join(again), "utf-8-sig")
    assert album.library.enroll(table).skipped == []
    assert album.names() == {"a": "Zoë Lee", "b": "Zoe Leigh", "b2": "Zoe Leigh", "c": "Cy"}
    assert len(album.library.people(named=True)) == 3


def test_another_list_adds_a_namesake_and_a_new_id_does_not_double_a_pupil(album):
    for label, person in ("1", 0), ("2", 1), ("2027-1", 0):
        path = album.add(f"{label}.jpg", person)
        (album.folder / f"{label}.csv").write_text(f"name,id,photo\nAda,{label},{path.name}")
        album.library.enroll(album.folder / f"{label}.csv")
    assert [(p.label, p.faces) for p in album.library.people(named=True)] == [
        ("2027-1", 2),
        ("2", 1),
    ]
    assert album.library.enroll({"Ada": photo(1, shot=9)}).enrolled == 1
    assert [p.faces for p in album.library.people(named=True)] == [2, 2]


def test_files_named_after_people(album):
    files = {"Ada_Lovelace": 0, "Ada Lovelace (2)": 0, "Pupil 1": 1, "Pupil 2": 2, "IMG_0042": 3}
    for name, person in files.items():
        album.add(f"{name}.jpg", person)
    report = album.library.enroll(album.folder)
    assert reasons(report.skipped) == {"IMG_0042.jpg": "it is not named after a person"}
    assert named(album, 0, 1, 2, 3) == ["Ada Lovelace", "Pupil 1", "Pupil 2", None]


def test_doubtful_folders_are_reported(album):
    folder = known(album, Ada=[0], Two=[1, 2])
    (folder / "Empty").mkdir()
    wall = np.full((200, 200, 3), 128, np.uint8)
    wall[70:130, 70:130] = cv2.resize(photo(3), (60, 60), interpolation=cv2.INTER_AREA)
    album.save("known/Tiny/tiny.jpg", wall)
    done = album.run("enroll", folder, "--jobs", 1)
    assert "Empty: this person's folder holds no photo" in done.stderr
    assert "Tiny has no clear portrait" in done.stderr
    assert "known/Two/" in done.stderr.replace("\\", "/")
    assert "known/Ada" not in done.stderr


CORRECTIONS = {
    "split": lambda library, face: library.split("Ada", into=2),
    "reject": lambda library, face: library.reject(face),
    "ignore": lambda library, face: library.ignore(face),
    "assign": lambda library, face: library.assign(face, "Dee"),
    "rename": lambda library, face: library.name("Ada", "Adele"),
    "clear": lambda library, face: library.name("Ada", clear=True),
    "merge": lambda library, face: library.name("Ada", "Bea"),
    "ignore person": lambda library, face: library.ignore(person="Ada"),
}


@pytest.mark.parametrize("correct", CORRECTIONS.values(), ids=CORRECTIONS)
def test_enrolling_again_undoes_no_statement(album, correct):
    folder = known(album, Ada=[0, 0, (2, 0)], Bea=[1])
    album.library.enroll(folder)
    (face,) = album.library.faces(folder / "Ada/Ada2.jpg", person="Ada")
    correct(album.library, face.id)
    album.scan(folder)
    before = state(album), album.library.people(named=True)
    album.library.enroll(folder)
    assert (state(album), album.library.people(named=True)) == before


def test_a_photo_that_the_user_confirmed_is_not_outvoted(album):
    folder = known(album, Ada=[0])
    album.library.enroll(folder)
    album.library.assign(album.face("known/Ada/Ada0.jpg").id, "Ada")
    for number in range(4):
        album.add(f"known/Ada/wrong{number}.jpg", 1)
    assert sorted(reasons(album.library.enroll(folder).skipped)) == [
        f"wrong{n}.jpg" for n in range(4)
    ]
    assert named(album, 0, 1) == ["Ada", None]


@pytest.mark.parametrize("then", ["enroll", "scan"])
def test_a_deleted_photo_stops_naming_strangers(album, then):
    album.fill(b=3)
    folder = known(album, Ada=[1], Cy=[2])
    album.library.enroll(folder)
    assert named(album, 1) == [album.face("b0.jpg").name] == ["Ada"]
    wrong = (folder / "Ada/Ada0.jpg").rename(album.root / "bin.jpg")
    report = album.library.enroll(folder) if then == "enroll" else album.scan()
    assert "no longer enrolled as Ada" in reasons(report.skipped)["Ada0.jpg"]
    assert named(album, 1) == [album.face("b0.jpg").name] == [None]
    assert len({album.face(f"b{number}.jpg").person for number in range(3)}) == 1
    if then == "scan":
        wrong.rename(folder / "Ada/Ada0.jpg")
        album.scan()
        assert named(album, 1) == [album.face("b0.jpg").name] == ["Ada"]


def test_a_replaced_or_newly_flagged_photo_stops_naming_strangers(album):
    folder = known(album, Ada=[1], Cy=[3])
    album.library.enroll(folder)
    for number in range(4):
        album.add(f"known/Ada/right{number}.jpg", 0)
    album.add("known/Cy/Cy0.jpg", 2)
    found = reasons(album.library.enroll(folder).skipped)
    assert found["Ada0.jpg"] == "does not look like Ada, so it is no longer enrolled as Ada"
    assert "no longer enrolled as Cy" in found["Cy0.jpg"]
    assert named(album, 0, 1, 2, 3) == ["Ada", None, "Cy", None]


def test_names_outlast_an_absent_folder_a_temporary_file_and_a_folder_used_again(album):
    folder = known(album, Ada=[0])
    album.library.enroll(folder)
    for name, person in ("Bea", 1), ("Cy", 2):
        upload = album.add(f"{name}.jpg", person)
        album.library.enroll({name: upload})
        upload.unlink()
    shutil.rmtree(folder)
    assert album.scan().skipped == []
    assert album.library.enroll(known(album, Di=[3])).skipped == []
    album.scan()
    assert named(album, 0, 1, 2, 3) == ["Ada", "Bea", "Cy", "Di"]


def test_a_renamed_folder_takes_the_guesses_along_and_leaves_no_name_behind(album):
    album.fill(a=3)
    folder = known(album, Wrong=[0])
    album.library.enroll(folder)
    (folder / "Wrong").rename(folder / "Ada")
    album.library.enroll(folder)
    assert [(one.name, one.faces) for one in album.library.people(named=True)] == [("Ada", 4)]
    album.library.undo()
    assert set(album.names().values()) == {"Wrong"}


def test_bytes_open_files_faces_and_embeddings(album):
    faces = [mien.detect(photo(3, shot=shot))[0] for shot in (1, 2)]
    report = album.library.enroll(
        {
            "Ada": encode(photo(0), "HEIF"),
            "Bea": [io.BytesIO(encode(photo(1))), b"no photo"],
            "Cy": mien.detect(photo(2))[0],
            "Di": np.array([face.embedding for face in faces]),
            "Ed": mien.detect(photo(4))[0].embedding.tolist(),
        }
    )
    assert [one.reason[:29] for one in report.skipped] == ["a photo of Bea cannot be read"]
    assert named(album, *range(5)) == ["Ada", "Bea", "Cy", "Di", "Ed"]
    assert album.library.portrait(album.library.faces(person="Cy")[0].id)[:2] == b"\xff\xd8"
    with pytest.raises(MienError, match="one length, 128"):
        album.library.enroll({"Fay": photo(0, shot=3), "Gus": np.ones(512, np.float32)})
    assert len(album.library.faces()) == 6


def test_two_calls_at_once_take_turns(album):
    inside, reports = threading.Event(), []

    def second():
        inside.wait()
        with Library(album.library.path) as library:
            reports.append(library.enroll({"Bea": photo(1)}))

    def linger(*_):
        if not inside.is_set():
            inside.set()
            waiting.join(1.5)  # longer than a scan waits for another

    (waiting := threading.Thread(target=second)).start()
    album.library.enroll({"Ada": photo(0)}, progress=linger)
    waiting.join()
    assert (reports[0].enrolled, named(album, 0, 1)) == (1, ["Ada", "Bea"])


def test_the_namesake_who_is_in_no_photo_is_told_by_their_id(album):
    for person, name in enumerate(["list/1.jpg", "list/2.jpg"]):
        album.add(name, person)
    album.add("event/a.jpg", 0)
    (album.folder / "list/class.csv").write_text("id,name,photo\n41,Ada,1.jpg\n42,Ada,2.jpg\n")
    album.scan()
    album.library.enroll(album.folder / "list/class.csv", jobs=1)
    said = album.run("people", "--named", "--in", album.folder / "event").stderr
    assert said == "In no photo there: Ada (42).\n"


def test_a_mistyped_source_creates_no_library(album):
    typo = album.root / "typo.mien"
    done = album.run("enroll", album.root / "nowhere", "--library", typo, status=2)
    assert "does not exist" in done.stderr
    assert not typo.exists()

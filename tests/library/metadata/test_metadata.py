import json

import pytest

from mien import Library
from mien.media.images import iou
from tests.support.drawn import photo
from tests.support.library import EXECUTOR
from tests.support.photos import encode
from tests.support.tags import area, exiftool, mwg, packet


def sidecar(album, name, *areas):
    text = packet(mwg(*areas))
    (album.folder / f"{name}.xmp").write_bytes(text if isinstance(text, bytes) else text.encode())


def caption(album, name, *people):
    (album.folder / f"{name}.json").write_text(
        json.dumps({"people": [{"name": n} for n in people]})
    )


def test_a_region_and_its_detection_are_one_face_that_teaches(album):
    album.fill(a=2)
    ada = album.face("a0.jpg").person
    sidecar(album, "a0.jpg", area("Ada", 0.5, 0.5, 0.7, 0.8))
    assert album.scan().read == 0
    assert [(f.person, f.name, f.confirmed) for f in album.library.faces()] == [
        (ada, "Ada", True),
        (ada, "Ada", False),
    ]


def test_a_region_with_no_detection_is_kept_and_teaches_nothing(album):
    sidecar(album, "a0.jpg", area("Cat", 0.1, 0.1, 0.1, 0.1), area("  ", 0.5, 0.5, 0.6, 0.6))
    album.fill(a=2)
    assert [(f.box, f.confirmed) for f in album.library.faces(person="Cat")] == [
        ((8, 8, 16, 16), True)
    ]
    assert album.face("a1.jpg").name is None


def test_a_changed_sidecar_is_noticed_but_the_user_wins(album):
    for name in "a0.jpg", "b0.jpg", "c0.jpg":
        sidecar(album, name, area(f"Old {name[0]}", 0.5, 0.5, 0.6, 0.6))
    album.fill(a=1, b=1, c=1)
    album.library.assign(album.face("b0.jpg"), "Mine")
    album.library.reject(album.face("c0.jpg").id)
    sidecar(album, "a0.jpg", area("Newer", 0.5, 0.5, 0.6, 0.6))
    sidecar(album, "b0.jpg", area("Theirs", 0.5, 0.5, 0.6, 0.6))
    sidecar(album, "c0.jpg", area("Old c", 0.5, 0.5, 0.61, 0.61))
    album.scan()
    assert album.names() == {"a0": "Newer", "b0": "Mine"}


def test_a_deleted_sidecar_takes_no_name_with_it_but_an_emptied_one_does(album):
    for name in "a0.jpg", "b0.jpg":
        sidecar(album, name, area(name[0], 0.5, 0.5, 0.6, 0.6))
    album.fill(a=1, b=1)
    (album.folder / "a0.jpg.xmp").unlink()
    sidecar(album, "b0.jpg")
    album.scan()
    assert album.names() == {"a0": "a"}


def test_a_sidecar_does_not_name_the_picture_that_replaced_its_own(album):
    sidecar(album, "a0.jpg", area("Ada", 0.5, 0.5, 0.6, 0.6))
    album.fill(a=1)
    album.add("a0.jpg", 2)
    album.scan()
    assert album.names() == {}


def test_captions_name_a_group_only_where_they_agree(album):
    for name in "a0.jpg", "a1.jpg":
        caption(album, name, "Ada")
    for number in range(2):
        album.add(f"ab{number}.jpg", 0, 1)
        caption(album, f"ab{number}.jpg", "Ada", "Bea")
        album.add(f"de{number}.jpg", 3, 4)
        caption(album, f"de{number}.jpg", "One of two")
    caption(album, "c0.jpg", "Cy")
    caption(album, "c1.jpg", "Someone else")
    album.fill(a=3, c=2)
    assert {p.name: p.faces for p in album.library.people() if p.name} == {"Ada": 5, "Bea": 2}
    assert not any(face.confirmed for face in album.library.faces())


def test_export_comes_back_under_every_orientation(album):
    for orientation in range(1, 9):
        data = encode(photo(0, 2, shot=orientation), "JPEG", orientation, quality=92)
        (album.folder / f"{orientation}.jpg").write_bytes(data)
    album.scan()
    first, second = album.library.faces(album.folder / "1.jpg")
    album.library.name(first.person, 'Zoë <b> & "co"')
    album.library.assign(second.id, "李")
    assert len(album.library.export(xmp=True, dry_run=True).written) == 8
    assert not list(album.folder.glob("*.xmp"))
    album.library.export(xmp=True)
    assert album.library.export(xmp=True).written == []
    (read,) = exiftool("-j", album.folder / "6.jpg.xmp")
    assert sorted(r["Name"] for r in read["RegionInfo"]["RegionList"]) == ['Zoë <b> & "co"', "李"]
    with Library(album.root / "other.mien") as other:
        other.scan(album.folder, executor=EXECUTOR)
        back = [(f.path, f.box, f.name, f.confirmed) for f in other.faces()]
    assert back == [(f.path, f.box, f.name, f.confirmed) for f in album.library.faces()]
    assert sum(confirmed for *_, confirmed in back) == 9


def test_an_export_does_not_outlast_an_undo(album):
    album.fill(a=2)
    album.library.name(album.face("a0.jpg").person, "Wrong")
    album.library.export(xmp=True)
    album.scan()
    album.library.undo()
    album.regroup()
    assert album.names() == {}
    album.library.export(xmp=True)
    assert "Wrong" not in (album.folder / "a0.jpg.xmp").read_text()


def test_the_research_photos(album, data):
    report = album.scan(data / "photos")
    assert (report.files, report.skipped) == (49, [])
    faces = album.library.faces()
    hoppers = [face.person for face in faces if face.path.name.startswith("hopper")]
    assert (len(hoppers), len(set(hoppers))) == (16, 1)
    expected = json.loads((data / "photos/expected.json").read_text())
    for name, facts in expected.items():
        source = facts.get("sidecar", facts)
        regions = [r for r in source.get("mwg") or source.get("microsoft", []) if r["name"]]
        named = [face for face in faces if face.path.name == name and face.confirmed]
        assert sorted(f.name for f in named) == sorted(r["name"] for r in regions), name
    curies = [face.box for face in faces if face.name == "Marie Curie"]
    assert [iou(box, curies[0]) for box in curies] == pytest.approx([1] * 4, abs=0.1)

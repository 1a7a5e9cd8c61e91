"""Any name is safe in a table and as a folder."""

import csv


def test_csv_is_safe_in_a_spreadsheet(album):
    album.fill(a=1)
    album.library.name(album.face("a0.jpg").person, '=HYPERLINK("x"), é')
    album.library.export(csv=album.root / "faces.csv")
    with (album.root / "faces.csv").open(encoding="utf-8-sig", newline="") as stream:
        (row,) = csv.DictReader(stream)
    assert row["name"] == '\'=HYPERLINK("x"), é'


def test_folders_of_links_take_any_name_and_follow_changes(album):
    album.add("other/a0.jpg", 0)
    album.fill(a=1, b=1, c=1)
    for stem, name in ("a0", "../AC/DC"), ("b0", "..:AC?DC"), ("c0", "CON"):
        album.library.name(album.face(f"{stem}.jpg").person, name)
    out = album.folder / "people"
    album.library.export(folders=out)
    assert sorted(link.relative_to(out).as_posix() for link in out.glob("*/*")) == [
        "_._AC_DC (2)/b0.jpg",
        "_._AC_DC/a0 (2).jpg",
        "_._AC_DC/a0.jpg",
        "_CON/c0.jpg",
    ]
    assert album.scan().files == 4
    album.library.name("CON", "Cy")
    album.library.export(folders=out)
    assert (out / "Cy/c0.jpg").samefile(album.folder / "c0.jpg")
    assert not (out / "_CON").exists()

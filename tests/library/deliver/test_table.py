import csv
import io
import os

import pytest

from mien import MienError


def test_its_own_table_is_renewed_and_an_annotated_one_never_is(family):
    table = family.root / "faces.csv"
    family.library.export(csv=table)
    family.library.name("Bea", "Bee")
    family.library.export(csv=table)
    written = table.read_bytes()
    assert b"Bee" in written
    notes = written.replace(b"\r\n", b",note\r\n"), written.replace(b"Bee", b"Ada"), written + b"x"
    for annotated in notes:
        table.write_bytes(annotated)
        with pytest.raises(MienError, match="may hold your own notes"):
            family.library.export(csv=table)
        assert table.read_bytes() == annotated


def test_a_table_with_no_record_is_renewed_only_if_that_loses_nothing(family):
    """As the first release left it."""
    family.library.name("Bea", clear=True)
    family.library.export(csv=family.root / "first.csv")
    old, table = (family.root / "first.csv").read_bytes(), family.root / "old.csv"
    family.library.name(family.face("2017/bea.jpg").person, "Bea")
    family.library.export(csv=family.root / "first.csv")
    for annotated in old.replace(b".jpg,,", b".jpg,Gran,"), old.replace(b",,\r\n", b",,best\r\n"):
        table.write_bytes(annotated)
        with pytest.raises(MienError, match="may hold your own notes"):
            family.library.export(csv=table)
    table.write_bytes(old)
    family.library.export(csv=table)
    assert b"Bea" in table.read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no /dev/stdout")
def test_the_table_can_be_piped(family):
    piped = family.run("export", "--csv", "/dev/stdout", timeout=60).stdout
    rows = list(csv.DictReader(io.StringIO(piped)))
    assert [(row["path"][-8:], row["name"]) for row in rows][:1] == [("MG_1.jpg", "Ada")]
    assert len(rows) == 5

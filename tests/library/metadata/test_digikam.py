"""mien's sidecars in the real digiKam. Debian: digikam, xvfb, xauth and libqt5sql5-sqlite."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest

from tests.support.drawn import photo
from tests.support.photos import encode
from tests.support.tags import bag, exiftool, packet

pytestmark = pytest.mark.slow

SETTINGS = """
[General Settings]
Version=7.9.0
Show Splash=false
Scan At Start=true

[Album Settings]
Album Path={photos}
Database File Path={home}

[Metadata Settings]
Use XMP Sidecar For Reading=true
"""
PATIENCE = 120  # seconds


class DigiKam:
    """A digiKam with a home of its own, and no network."""

    def __init__(self, home, photos):
        for program in "digikam", "xvfb-run", "unshare":
            if not shutil.which(program):
                pytest.skip(f"needs {program}")
        self._home = home
        (home / ".config").mkdir(parents=True)
        (home / ".config/digikamrc").write_text(SETTINGS.format(home=home, photos=photos))
        self.run_until("SELECT 1 FROM Settings WHERE keyword = 'Locale'")  # makes the database
        self.rows(
            """INSERT INTO AlbumRoots (label, status, type, identifier, specificPath)
            VALUES ('photos', 0, 3, ?, '/')""",
            f"networkshareid:?mountpath={photos}",
        )

    def rows(self, sql, *parameters):
        with closing(sqlite3.connect(self._home / "digikam4.db", timeout=30)) as database, database:
            return database.execute(sql, parameters).fetchall()

    def run_until(self, question):
        command = ["unshare", "--map-root-user", "--net", "xvfb-run", "--auto-servernum", "digikam"]
        settings = {"HOME": str(self._home), "QTWEBENGINE_DISABLE_SANDBOX": "1"}
        with subprocess.Popen(
            [*command, "--database-directory", self._home],
            env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8"} | settings,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                deadline = time.monotonic() + PATIENCE
                while not self._answers(question):
                    assert process.poll() is None and time.monotonic() < deadline
                    time.sleep(0.5)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)

    def _answers(self, question):
        with suppress(sqlite3.OperationalError):
            return (self._home / "digikam4.db").exists() and self.rows(question)
        return False


def test_names_boxes_ratings_and_keywords_arrive(album, export):
    described = packet("<xmp:Rating>4</xmp:Rating>", bag("dc:subject", "Beach", "Æbleø"))
    for turn in 1, 3, 6, 8:
        data = encode(photo(0, 1, shot=turn), "JPEG", turn, quality=92, xmp=described)
        (album.folder / f"{turn}.jpg").write_bytes(data)
    older = ["-EXIF:Rating=4", "-IPTC:Keywords=Beach", "-IPTC:Keywords=Æbleø"]
    exiftool("-overwrite_original", *older, album.add("iptc.jpg", 0, 1))
    about = ["-IPTC:ObjectName=At the sea", "-EXIF:Copyright=Ada 2013"]
    exiftool("-overwrite_original", *about, album.folder)
    album.scan()
    faces = sorted(album.library.faces(album.folder / "1.jpg"), key=lambda face: face.box)
    for face, name in zip(faces, ('Zoë <b> & "co"', "李"), strict=True):
        album.library.name(face.person, name)
    assert len(export().written) == 5

    digikam = DigiKam(album.root / "home", album.folder)
    digikam.run_until(
        """SELECT 1 WHERE (SELECT count(*) FROM ImageInformation) = 5
        AND (SELECT count(*) FROM ImageTagProperties WHERE property = 'tagRegion') = 10"""
    )

    regions = digikam.rows(
        """SELECT Images.name, Tags.name, value FROM ImageTagProperties
        JOIN Images ON Images.id = imageid JOIN Tags ON Tags.id = tagid
        WHERE property = 'tagRegion'"""
    )
    boxes = {(file, name): list(map(int, re.findall(r"\d+", box))) for file, name, box in regions}
    faces = album.library.faces()
    assert boxes == {(f.path.name, f.name): pytest.approx(f.box, abs=1) for f in faces}
    for image, rating in digikam.rows("SELECT imageid, rating FROM ImageInformation"):
        tags = "SELECT name FROM ImageTags JOIN Tags ON id = tagid WHERE imageid = ?"
        assert rating == 4 and {("Beach",), ("Æbleø",)} <= set(digikam.rows(tags, image))
        texts = """SELECT comment FROM ImageComments WHERE imageid = ?1
            UNION SELECT value FROM ImageCopyright WHERE imageid = ?1"""
        assert {("At the sea",), ("Ada 2013",)} <= set(digikam.rows(texts, image))

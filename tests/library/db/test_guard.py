import pytest

from mien import MienError
from tests.support.videos import quarters, write_video


def test_an_indexed_file_is_known_by_any_of_its_names(album):
    outside = album.add("../outside.jpg", 0).resolve()
    (album.folder / "link.jpg").symlink_to(outside)
    (album.root / "alias").symlink_to(album.folder)
    inside = album.add("a.jpg", 1)
    album.scan(album.root / "alias")
    (album.root / "to a.jpg").symlink_to(inside)
    (album.root / "hard.jpg").hardlink_to(outside)
    with inside.open("ab") as file:
        file.write(b"changed since the scan")
    for out in outside, inside, album.root / "to a.jpg", album.root / "hard.jpg":
        with pytest.raises(MienError, match="is in the library"):
            album.library.check_output(out)
    for out in album.add("not scanned.jpg", 1), album.folder / "new.jpg":
        album.library.check_output(out)


@pytest.mark.parametrize(
    "command", [("stabilize", "--out"), ("motion", "--out"), ("identify", "-o")]
)
def test_force_never_replaces_an_indexed_video(album, command):
    indexed = write_video(album.folder / "a.mp4", [quarters()] * 5)
    source = write_video(album.root / "b.mp4", [quarters()] * 6)
    album.scan()
    (link := album.root / "link.mp4").symlink_to(indexed)
    done = album.run(command[0], source, command[1], link, "--force", status=2)
    assert "is in the library" in done.stderr

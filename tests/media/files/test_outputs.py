import os

import pytest

from mien import Library
from mien.errors import MienError
from mien.media.files.outputs import check_output


def test_force_replaces_a_library_only_with_a_copy_of_one(album):
    link = album.root / "out.mp4"
    link.symlink_to(album.library.path)
    for out in album.library.path, link:
        with pytest.raises(MienError, match="is a mien library"):
            check_output(None, out, force=True)
    album.library.backup(album.root / "copy.mien")
    album.library.backup(album.root / "copy.mien", force=True)
    with Library(album.root / "copy.mien") as copy:
        assert copy.people() == []


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_being_read(tmp_path):
    os.mkfifo(tmp_path / "out.jpg")
    with pytest.raises(MienError, match="pipe"):
        check_output(None, tmp_path / "out.jpg", force=True)

import io
import tracemalloc
import zipfile

from mien.media.files.zips import Member, write_zip, zip_chunks


def members():
    return [Member("Zoë.jpg", io.BytesIO(b"one"), 3, -1e12), Member("b", io.BytesIO(), 0, 1e12)]


def test_a_stream_and_a_file_hold_the_same_whatever_the_dates():
    file = io.BytesIO()
    write_zip(file, members())
    for data in file, io.BytesIO(b"".join(zip_chunks(members()))):
        with zipfile.ZipFile(data) as archive:
            assert {n: archive.read(n) for n in archive.namelist()} == {"Zoë.jpg": b"one", "b": b""}


def test_a_large_file_passes_in_little_memory(tmp_path):
    size = 64 << 20
    with (tmp_path / "large").open("wb") as file:
        file.truncate(size)
    tracemalloc.start()
    total = sum(map(len, zip_chunks([Member("a", (tmp_path / "large").open("rb"), size, 0)])))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert total > size > 10 * peak

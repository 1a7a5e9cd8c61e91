"""What users do to their files."""

from PIL import Image

from tests.support.tags import area


def middle(name):
    return area(name, 0.5, 0.5, 0.6, 0.6)


def move_everything(album):
    (album.folder / "moved").mkdir()
    for file in list(album.folder.glob("*.*")):
        file.rename(album.folder / "moved" / file.name)
    album.scan()


def edit(path, change, to=None):
    with Image.open(path) as image:
        changed = change(image)
    path.unlink()
    changed.save(to or path, quality=95)

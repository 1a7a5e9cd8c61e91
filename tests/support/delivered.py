"""Look at what an export wrote."""

import zipfile


def tree(folder):
    """Every file and link under a folder, as sorted relative names."""
    paths = (path for path in folder.rglob("*") if not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def members(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def names(paths):
    return sorted(getattr(path, "path", path).name for path in paths)

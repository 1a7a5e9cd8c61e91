"""A folder of photos with its library."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from mien import Library
from tests.support.drawn import photo

# One thread for all tests spares each scan the start of a pool and the loading of the models.
EXECUTOR = ThreadPoolExecutor(1)


class Album:
    def __init__(self, root, **options):
        self.root = root
        self.folder = root / "photos"
        self.folder.mkdir(exist_ok=True)
        self.library = Library(root / "test.mien", **options)
        self._shots = 0

    def add(self, name, *people):
        """Save a new shot of these people."""
        self._shots += 1
        return self.save(name, photo(*people, shot=self._shots))

    def save(self, name, pixels, **options):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path, **{"quality": 92} | options)
        return path

    def fill(self, **counts):
        """`a=3, b=2` adds a0.jpg, a1.jpg, a2.jpg of person 0 and b0.jpg, b1.jpg of person 1."""
        for letter, count in counts.items():
            for number in range(count):
                self.add(f"{letter}{number}.jpg", ord(letter) - ord("a"))
        return self.scan()

    def scan(self, *paths, **options):
        return self.library.scan(*paths or [self.folder], executor=EXECUTOR, **options)

    def regroup(self):
        """Scan with one more photo of an outsider, which has everything grouped anew."""
        self.add(f"outsider{self._shots}.jpg", 4)
        return self.scan()

    def face(self, name):
        (face,) = self.library.faces(self.folder / name)
        return face

    def groups(self):
        """The sorted stems of each person's files, without the outsider."""
        stems = {}
        for face in self.library.faces():
            if not face.path.stem.startswith("outsider"):
                stems.setdefault(face.person, []).append(face.path.stem)
        return sorted(" ".join(sorted(group)) for group in stems.values())

    def names(self):
        return {face.path.stem: face.name for face in self.library.faces() if face.name}

    def command(self, *arguments):
        return [sys.executable, "-m", "mien", "--library", self.library.path, *map(str, arguments)]

    def run(self, *arguments, status=0, **options):
        """Run the real command."""
        done = subprocess.run(
            self.command(*arguments), capture_output=True, encoding="utf-8", **options
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

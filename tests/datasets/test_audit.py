import cv2
import numpy as np
import pytest
from lxml import html
from PIL import Image

from mien.datasets.audit import audit_folder
from mien.errors import MienError
from mien.models.catalogue import choose_model

MARKUP = 'Grace <b onclick="x">&\''


def shots(portrait):
    """Different enough that they do not count as copies of one photo."""
    grey = np.repeat(portrait.mean(axis=2, keepdims=True), 3, axis=2).astype(np.uint8)
    return [
        portrait,
        portrait[:, ::-1],
        cv2.blur(grey, (5, 5)),
        cv2.blur(portrait[:, ::-1] // 2, (9, 9)),
    ]


@pytest.fixture(scope="module")
def audited(tmp_path_factory, collins, hopper):
    root = tmp_path_factory.mktemp("audit")
    together = np.hstack([hopper[:512], collins])
    folders = {"Eileen": [*shots(collins), together, hopper, collins * 0], MARKUP: shots(hopper)}
    for name, photos in folders.items():
        (root / "known" / name).mkdir(parents=True)
        for number, photo in enumerate(photos):
            Image.fromarray(photo).save(root / "known" / name / f"{number}.jpg")
    (root / "known" / "Eileen" / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    outputs = {"clean": root / "clean", "html": root / "report.html"}
    return root, audit_folder(root / "known", choose_model(), **outputs)


def test_the_wrong_photo_is_flagged_and_the_group_photo_is_not(audited):
    root, report = audited
    (suspect,) = report.photos
    assert (suspect.path, suspect.label) == (root / "known" / "Eileen" / "5.jpg", "Eileen")
    assert suspect.suggested == MARKUP
    assert not report.people


def test_the_cleaned_set_links_to_what_passed(audited):
    root, _ = audited
    links = sorted((root / "clean" / "Eileen").iterdir())
    assert [link.readlink() for link in links] == [root / f"known/Eileen/{n}.jpg" for n in range(5)]
    assert len(list((root / "known" / "Eileen").iterdir())) == 8


def test_the_page_holds_its_faces_and_names_stay_text(audited):
    page = html.parse(audited[0] / "report.html")
    sources = page.xpath("//@src | //@href")
    assert len(sources) == 7
    assert all(source.startswith("data:image/jpeg;base64,/9j/") for source in sources)
    assert MARKUP in page.xpath("//figcaption/text()")
    assert not page.xpath("//@onclick | //script")


@pytest.mark.parametrize(
    ("option", "path", "message"),
    [
        ("clean", "known/cleaned", "inside"),
        ("clean", "clean", "new or empty"),
        ("html", "report.html", "already exists"),
        ("html", "known/Eileen/0.jpg", "must end in .html"),
    ],
)
def test_outputs_that_would_do_harm_are_refused(audited, option, path, message):
    root, _ = audited
    with pytest.raises(MienError, match=message):
        audit_folder(root / "known", choose_model(), **{option: root / path})

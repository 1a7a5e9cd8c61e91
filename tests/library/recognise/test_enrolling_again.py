"""Enrolment meets corrections."""


def test_a_mistaken_name_is_free_for_its_real_bearer(album, ada):
    album.library.name("Ada", "Bea")
    album.library.enroll({"Ada": album.add("b0.jpg", 1)}, jobs=1)
    assert (album.face("a0.jpg").name, album.face("b0.jpg").name) == ("Bea", "Ada")


def test_enrolling_again_follows_the_folders_but_not_against_the_user(album):
    album.add("Wrong/a0.jpg", 0)
    album.add("Bea/b0.jpg", 1)
    album.add("Cy/c0.jpg", 2)
    library = album.library
    library.enroll(album.folder, jobs=1)
    (album.folder / "Wrong").rename(album.folder / "Ada")
    library.name("Bea", "Beatrice")
    library.assign(album.face("Cy/c0.jpg").id, "Dee")
    report = library.enroll(album.folder, jobs=1)
    assert album.names() == {"a0": "Ada", "b0": "Beatrice", "c0": "Dee"}
    assert [skipped.path.name for skipped in report.skipped] == ["c0.jpg"]


def test_an_erased_name_does_not_pass_to_a_bystander(album):
    album.add("Ada/a0.jpg", 0)
    album.add("Ada/pair.jpg", 0, 1)
    album.library.enroll(album.folder, jobs=1)
    album.library.forget("Ada")
    report = album.library.enroll(album.folder, jobs=1)
    assert album.names() == {}
    assert ["erased" in skipped.reason for skipped in report.skipped] == [True, True]


def test_the_history_says_when_enrolling_changed_nothing(album):
    album.add("Ada/a0.jpg", 0)
    for _ in range(2):
        album.library.enroll(album.folder, jobs=1)
    album.add("Ada/a1.jpg", 0)
    album.library.enroll(album.folder, jobs=1)
    assert [step.description for step in album.library.history()] == [
        "enroll 1 person",
        "enroll 1 person again, which changed nothing",
        "enroll 1 person",
    ]

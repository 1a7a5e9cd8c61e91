"""Decide what an export changes in one file's sidecars: a three-way merge.

mien changes a region that it exported itself, or one that the user has since corrected in mien.
Whatever another program changed since the last scan is left for the next scan to take in.
"""

from typing import NamedTuple

from mien.library.db.naming import name_key
from mien.library.db.pictures.places import Place, pair_places, places_of
from mien.library.db.store import CONFIRMED
from mien.library.metadata import namesakes, outside_corrections
from mien.library.metadata.comparing import Comparison, last_said
from mien.library.metadata.listed_names import Listed, is_sidecar
from mien.library.metadata.mentions import ERASED, Mention
from mien.media.images import iou
from mien.media.metadata.reader import Region, Tags
from mien.media.metadata.sidecar import Edit

_SAME_BOX = 0.9  # overlap under which a box from before an edit is measured anew


class _Shown(NamedTuple):
    person: int
    key: str
    region: Region


class Merge:
    """The changes for one photo or video, and what had to be left out of them."""

    def __init__(self, comparison: Comparison, tags: Tags, *, confirmed: bool) -> None:
        self.reasons: list[str] = []
        self._comparison, self._store = comparison, comparison.store
        self._shown, self._is_video = self._named_faces()
        self._wanted = {
            face: shown
            for face, shown in self._shown.items()
            if not (shown.region.guessed and (confirmed or self._is_kept_from_guesses(face)))
        }
        self.outside = outside_corrections.find(comparison, tags)
        self._untouched = self._corrected_elsewhere()
        self._corrections: list[tuple[int | None, Region, str | None]] = []
        self._masks: list[Region] = []  # needed only if a list of regions is written anyway
        self._respelt: dict[str, str | None] = {}
        self._listed: dict[int, Region] = {}
        self._withhold_guesses(tags)
        for one in comparison.names:
            if one.region:
                self._judge_region(one, one.region)
            else:
                self._judge_caption(one)

    def edit(self, export: str) -> Edit:
        wanted = {face: shown.region for face, shown in self._written().items()}
        if self._is_video:
            listed = {one.key for one in self._comparison.names if one.in_sidecar}
            people = [r.name for r in wanted.values() if name_key(r.name) not in listed]
            return Edit(people=people, renamer=self._renamed, export=export)
        regions = [
            region._replace(box=self._listed.get(face, region).box)
            for face, region in wanted.items()
        ]
        changes = [
            (old, new) for face, old, new in self._corrections if face not in self._untouched
        ]
        if regions or changes:
            changes += [(region, None) for region in self._masks]
        return Edit(regions, changes, renamer=self._renamed, export=export)

    def mentions(self, after: list[Listed]) -> list[Mention]:
        """The file's record once the edit is made, given the names that it holds then.

        The caller notes the corrections in `outside`. The tags that the next scan has still to
        import or withdraw stay a difference from the record.
        """
        comparison, written, found = self._comparison, self._written(), []
        corrected = {one.new: one for one in self.outside if one.new}
        for one in after:
            olds = (old for old in comparison.names if one.is_like(old))
            old = min(olds, key=lambda old: old.listing.source != one.listing.source, default=None)
            person = self._person_of(one, old, written) if one.in_sidecar else None
            if person:
                was = old.was if old and old.was and old.was.role == "exported" else None
                since = was.since if was else self._store.now
                found.append(one.mention("exported", person=person, since=since))
            elif old in corrected:
                found.append(outside_corrections.mention_of(self._store, corrected[old], one))
            elif old and old.was:
                found.append(one.renewed(old.was))
        pending = [m for m in comparison.removed if m.role != "exported"]
        return [*found, *pending, *comparison.unread]

    def _person_of(self, one: Listed, old: Listed | None, written: dict[int, _Shown]) -> int | None:
        """Whom the export means by a name in a sidecar; None if the name is not its doing."""
        if one.region:
            shown = written.get(one.face or 0)
            return shown.person if shown and shown.key == one.key else None
        if old and old.in_sidecar:
            return None
        meant = (shown.person for shown in self._shown.values() if shown.key == one.key)
        return next(meant, None) or self._store.value(
            "SELECT person FROM people WHERE key = ? AND NOT ?", one.key, bool(old)
        )

    def _written(self) -> dict[int, _Shown]:
        return {face: one for face, one in self._wanted.items() if face not in self._untouched}

    def _named_faces(self) -> tuple[dict[int, _Shown], bool]:
        store, shown = self._store, {}
        for face, person, name, key, is_confirmed, *box in store.rows(
            f"""SELECT id, person, name, key, {CONFIRMED}, x, y, w, h
            FROM faces JOIN people USING (person) WHERE picture = ? ORDER BY id""",
            self._comparison.picture,
        ):
            marks = namesakes.marks_of(store, name)
            region = Region(name, tuple(box), not is_confirmed, marks[person] * (len(marks) > 1))
            shown[face] = _Shown(person, key, region)
        kind = store.value("SELECT kind FROM pictures WHERE id = ?", self._comparison.picture)
        return shown, kind == "video"

    def _corrected_elsewhere(self) -> set[int | None]:
        """The faces of which the library has not yet heard another program's latest word."""
        noted = self._store.column(
            "SELECT face FROM outside_corrections JOIN faces ON id = face WHERE picture = ?",
            self._comparison.picture,
        )
        untagged = map(self._comparison.face_of, self._comparison.withdrawn)
        return {
            *noted,
            *(face for correction in self.outside for face in correction.faces),
            *(face for face in untagged if face and last_said(self._store, face) is None),
        }

    def _withhold_guesses(self, tags: Tags) -> None:
        """Other programs would take a guess on one of their unnamed regions for its name."""
        for listing in tags.listings:
            if listing.unnamed and is_sidecar(listing.source):
                places = places_of(self._store, self._comparison.picture)
                for face in pair_places([Place(box) for box in listing.unnamed], places).values():
                    self._withhold_guess(face)

    def _withhold_guess(self, face: int | None) -> None:
        if face in self._wanted and self._wanted[face].region.guessed:
            name = self._wanted.pop(face).region.name
            self.reasons.append(
                f"face {face} is only guessed to be {name}, and another program has a region "
                "there; confirm the face to export its name"
            )

    def _judge_region(self, one: Listed, region: Region) -> None:
        comparison, was = self._comparison, one.was
        role = was.role if was else None
        is_echo = was is None and outside_corrections.is_echo(comparison, one)
        is_own = role == "exported" or region.guessed or one.is_forgotten or is_echo
        face = comparison.face_of(was) if was and role in ("exported", "stale") else one.face
        wanted = self._wanted.get(face or 0)
        if role == "stale" and not is_own:
            self._judge_stale(one, region, wanted)
        elif wanted and wanted.key == one.key and self._is_in_place(one, face):
            if wanted.region.guessed and not is_own:
                self._untouched.add(face)  # the other program's word, of which mien is less sure
            elif one.in_force:
                self._listed[face or 0] = region
            if region.name != wanted.region.name:
                self._corrections.append((face, region, wanted.region.name))
        elif is_own or self._is_overruled(one):
            self._replace(one, region, face, is_own=is_own)
        elif one.in_force and not one.in_sidecar and was and wanted and not wanted.region.guessed:
            self._masks.append(region)  # a sidecar hides that name without changing it
        elif (one.in_force or was is None) and face:
            self._untouched.add(face)
            if was and (wanted or last_said(self._store, face) is not None):
                self.reasons.append(
                    f"another program has named face {face} {one.name}, which was left as it is; "
                    "correct the face in mien to overrule that"
                )

    def _judge_stale(self, one: Listed, region: Region, wanted: _Shown | None) -> None:
        """Another program's misplaced region goes only if its name is written where it belongs."""
        is_known = any(s.key == one.key and not s.region.guessed for s in self._wanted.values())
        if is_known or not one.in_sidecar:
            self._masks.append(region)
        else:
            self._withhold_guess(one.face)

    def _replace(self, one: Listed, region: Region, face: int | None, *, is_own: bool) -> None:
        if not is_own:
            self._withhold_guess(face)
        wanted = self._wanted.get(face or 0)
        name = wanted.region.name if wanted and self._is_in_place(one, face) else None
        if name and one.in_force:
            self._listed[face or 0] = region
        if name and wanted and wanted.region.guessed and not one.in_force:
            name = None  # only the sidecar in force marks its guesses
        if one.in_sidecar or (one.in_force and one.was and one.was.role == "tag"):
            self._corrections.append((face, region, name))
        elif one.in_force:
            self._masks.append(region)
        shown = self._shown.get(face or 0)
        is_renamed = bool(shown and shown.person == self._meant(one))
        is_erased = one.is_forgotten or (one.was is not None and one.was.key == ERASED)
        # A guess that mien merely withdraws says nothing against a keyword.
        if is_renamed or is_erased or last_said(self._store, face) is not None:
            is_sure = shown and (is_renamed or not shown.region.guessed)
            if face not in self._untouched:
                self._respelt[one.key] = shown.region.name if shown and is_sure else None

    def _judge_caption(self, one: Listed) -> None:
        was = one.was
        if was is None:
            return
        name = self._store.value("SELECT name FROM people WHERE person = ?", self._meant(one))
        is_wanted = any(shown.region.name == name for shown in self._wanted.values())
        if was.key == ERASED or (self._is_video and was.role == "exported" and not is_wanted):
            if was.role == "exported" and not any(s.key == one.key for s in self._wanted.values()):
                self._respelt.setdefault(one.key, None)
        elif name and was.role != "ambiguous" and name_key(name) != one.key:
            self._respelt.setdefault(one.key, name)
        elif self._is_rejected_here(self._meant(one)):
            self._respelt.setdefault(one.key, None)

    def _renamed(self, name: str) -> str | None:
        """A keyword follows a correction, unless someone of that name is still in the picture."""
        key = name_key(name)
        if key not in self._respelt:
            return name
        corrected = {old for face, old, _ in self._corrections if face not in self._untouched}
        stays = any(shown.key == key for shown in self._wanted.values()) or any(
            one.region and one.key == key and one.in_force and one.region not in corrected
            for one in self._comparison.names
            if one.region not in self._masks
        )
        return name if stays else self._respelt[key]

    def _is_in_place(self, one: Listed, face: int | None) -> bool:
        if one.face != face or not one.region:
            return False
        is_of_other_version = one.was is not None and one.was.face not in (None, face)
        box = self._shown[face or 0].region.box
        return not is_of_other_version or iou(one.region.box, box) >= _SAME_BOX

    def _is_overruled(self, one: Listed) -> bool:
        """Whether the user has corrected another program's name since it was written."""
        shown = self._shown.get(one.face or 0)
        if shown and shown.person == self._meant(one):
            return bool(one.was) and not shown.region.guessed  # the person was renamed
        said = last_said(self._store, one.face)
        if said is None or not (one.in_force or self._tag_of(one.face) == one.key):
            return False
        return not one.in_sidecar or said >= (one.was.since if one.was else one.changed)

    def _is_rejected_here(self, person: int | None) -> bool:
        """Whether the user took the person off a face here, and no other face can be theirs."""
        rejected, others = self._store.rows(
            """SELECT total(id IN (SELECT face FROM rejections WHERE person = ?1)), count(*)
            FROM faces WHERE picture = ?2""",
            person, self._comparison.picture,
        )[0]  # fmt: skip
        return 0 < rejected == others

    def _meant(self, one: Listed) -> int | None:
        if one.was and one.was.person:
            return one.was.person
        return self._store.value("SELECT person FROM spellings WHERE key = ?", one.key)

    def _is_kept_from_guesses(self, face: int) -> bool:
        """Whether another program has named the face, or has taken mien's name off it."""
        removed = "SELECT 1 FROM removed_regions JOIN rejections USING (face) WHERE face = ?"
        return bool(self._tag_of(face) or self._store.value(removed, face))

    def _tag_of(self, face: int | None) -> str | None:
        return self._store.value("SELECT key FROM tags WHERE face = ? AND NOT guessed", face)

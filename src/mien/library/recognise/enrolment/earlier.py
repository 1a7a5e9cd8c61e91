"""What earlier calls enrolled, and what becomes of that now."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mien.datasets.class_list import label_key
from mien.library.corrections.enrolments import Enrolment, ended, enrolments, withdraw
from mien.library.db.pictures.shots import with_versions
from mien.library.db.store import LIST, Store, listed
from mien.library.recognise.enrolment.faces import Example
from mien.library.recognise.enrolment.sources import Filed, Roll
from mien.library.records import Skipped

# True for a row of `faces` about which the user has said something.
_SPOKEN_BY_USER = """(id IN (SELECT face FROM assignments WHERE origin = 'user')
    OR id IN (SELECT face FROM rejections) OR id IN (SELECT face FROM ignored)
    OR id IN (SELECT face FROM anchors WHERE stated))"""
_SILENTLY = ""  # as a reason: the same face is enrolled anew, so there is nothing to tell


class Earlier:
    """The enrolments from this folder or list, and those of these pictures from anywhere."""

    def __init__(self, store: Store, roll: Roll, examples: Sequence[Example]) -> None:
        self._store, self._roll, self._examples = store, roll, examples
        self._source = roll.source and os.fsencode(roll.source)
        pictures = listed(example.picture for example in examples)
        self._picture_of: dict[int, int] = dict(
            store.rows(f"SELECT id, picture FROM faces WHERE picture IN {LIST}", pictures)
        )
        self._all = enrolments(
            store, f"source = ? OR face IN {LIST}", self._source, listed(self._picture_of)
        )
        self._under: dict[Filed, list[Enrolment]] = defaultdict(list)
        self._of: dict[tuple[int | None, Filed], Enrolment] = {}
        for one in self._all:
            self._under[_filed(one)].append(one)
            self._of[self._picture_of.get(one.face), _filed(one)] = one
        # The faces of which the user has said something since, with whom they are shown as.
        self.spoken_of: dict[int, int | None] = dict(
            store.rows(
                f"""SELECT id, person FROM faces WHERE id IN {LIST} AND {_SPOKEN_BY_USER}
                OR id IN {LIST} AND id IN (SELECT face FROM anchors WHERE stated)""",
                listed(one.face for one in self._all if not one.person),
                listed(one.face for one in self._all),
            )
        )

    def under(self, who: Filed) -> list[Enrolment]:
        return self._under[who]

    def face_of(self, example: Example) -> int | None:
        """The face that this picture meant before, under the same name."""
        earlier = self._of.get((example.picture, example.who))
        return earlier.face if earlier else None

    def end_outdated(
        self,
        chosen: Mapping[Example, int],
        people: Mapping[Filed, int | None],
        flagged: Mapping[Example, str],
    ) -> tuple[list[Skipped], set[int]]:
        """Withdraw what no longer holds. Returns what to tell of it, and whom it concerned."""
        store = self._store
        now_as = {face: people[example.who] for example, face in chosen.items()}
        over = self._outdated(chosen, now_as, flagged)
        store.run_many("DELETE FROM enrolments WHERE (face, path) = (?, ?)", [e[:2] for e in over])
        remaining = f"face IN {LIST} AND withdrawn_from IS NULL"
        held = {one.face for one in enrolments(store, remaining, listed(e.face for e in over))}
        lost = [
            one
            for one in over
            if one.person and now_as.get(one.face, 0) != one.person and one.face not in held
        ]
        told = [ended(store, one, over[one]) for one in lost if over[one]]
        withdraw(store, (one.face for one in lost))
        return told, {person for one in over if (person := one.person or one.withdrawn_from)}

    def _outdated(
        self,
        chosen: Mapping[Example, int],
        now_as: Mapping[int, int | None],
        flagged: Mapping[Example, str],
    ) -> dict[Enrolment, str]:
        """Each enrolment that ends, with the reason."""
        renewed = {(face, path_bytes(example.path)) for example, face in chosen.items()}
        reasons = {(example.picture, example.who): why for example, why in flagged.items()}
        over, absent = {}, []
        for one in self._all:
            place = self._picture_of.get(one.face, 0), _filed(one)
            if one.face in now_as:
                is_refiled = one.person not in (None, now_as[one.face])
                is_moved = one.source == self._source or not Path(os.fsdecode(one.path)).exists()
                if is_refiled or (is_moved and (one.face, one.path) not in renewed):
                    over[one] = _SILENTLY
            elif one.face in self.spoken_of and one.face in self._picture_of:
                continue
            elif place in reasons:
                over[one] = reasons[place]
            elif one.source == self._source:
                absent.append(one)
        return over | self._taken_out(absent, now_as)

    def _taken_out(
        self, absent: list[Enrolment], now_as: Mapping[int, int | None]
    ) -> dict[Enrolment, str]:
        """Of the enrolments whose photos the source no longer gives, those that the user removed.

        A bad row or an unreadable file removes nothing. Nor does using the folder or list again for
        other people; the earlier ones then stop being tied to it.
        """
        roll = self._roll
        unread = {path_bytes(one.photo) for one in roll.given if isinstance(one.photo, Path)}
        unread -= {path_bytes(example.path) for example in self._examples}
        keys = {who.key for who in (*(example.who for example in self._examples), *roll.emptied)}
        is_edit = any(e.source == self._source and e.face in self._picture_of for e in self._all)
        over = {}
        for one in absent:
            if one.key in roll.faulty or one.path in unread:
                continue
            if is_edit or one.key in keys:
                is_retouched = not now_as.keys().isdisjoint(with_versions(self._store, [one.face]))
                over[one] = _SILENTLY if is_retouched else "it was taken out or replaced"
            else:
                untie = "UPDATE enrolments SET source = x'' WHERE (face, path) = (?, ?)"
                self._store.run(untie, one.face, one.path)
        return over


def path_bytes(path: Path | None) -> bytes:
    """As the table `enrolments` has it."""
    return os.fsencode(path or "")


def _filed(enrolment: Enrolment) -> Filed:
    label = enrolment.label
    return Filed(enrolment.key, label_key(label) if label else None, enrolment.key, label)

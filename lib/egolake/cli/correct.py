"""Correct a wearer's people. The next run applies it, and so does every later one."""

import sys
from argparse import ArgumentParser, Namespace
from datetime import date

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from egolake.review import entries, people
from egolake.review.wearer import CodingSession, Wearer
from egolake.social.people.relationships import RELATIONSHIPS, relationship_word
from egolake.study.labels.importing import known_coders
from egolake.study.labels.rows import coder_name

STATUSES: dict[str, people.Status] = {
    "not-a-person": "not_a_person",
    "wearer": "wearer",
    "person": "person",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=[*STATUSES, "merge", "split", "relationship", "undo"])
    parser.add_argument(
        "ids",
        nargs="+",
        metavar="ID",
        help="a person_id; several to merge; a correction's to undo. relationship takes a "
        f"person_id and then {', '.join(RELATIONSHIPS)}, a word of the study's own, or none",
    )
    parser.add_argument(
        "--track", action="append", default=[], help="split: a track_id that shows someone else"
    )
    parser.add_argument(
        "--day",
        action="append",
        default=[],
        type=date.fromisoformat,
        help="split: a day, as 2025-05-17, on which it is someone else",
    )
    parser.add_argument(
        "--as", dest="status", choices=STATUSES, help="merge: what they are, if that differs now"
    )
    parser.add_argument("--coder", metavar="NAME", help="who says so")


def run(args: Namespace, settings: Settings) -> int:
    if args.action == "relationship":
        args.ids, args.value = args.ids[:1], " ".join(args.ids[1:])
        if not args.value:
            raise EgolakeError(f"Give the relationship after the id, as in: {args.ids[0]} friend")
    if args.action != "merge" and len(args.ids) > 1:
        raise EgolakeError(f"{args.action} takes one id.")
    if (args.action == "split") != bool(args.track or args.day):
        raise EgolakeError("split needs --track or --day, and no other correction takes them.")
    if args.status and args.action != "merge":
        raise EgolakeError("Only merge takes --as.")
    lake, subject = Lake.open(args.lake), args.ids[0]
    if args.action == "undo":
        wearer = _wearer(lake, "corrections", "correction_id", args)
        entries.delete_entry(wearer, subject, anyones=True)
    else:
        print(_correct(_wearer(lake, "people", "person_id", args), args))
    print("Stored. The next `egolake run` updates the results.", file=sys.stderr)
    return 0


def _correct(wearer: Wearer, args: Namespace) -> str:
    person_id = args.ids[0]
    if args.action == "merge":
        return people.merge(wearer, args.ids, STATUSES.get(args.status))
    if args.action == "relationship":
        return _relate(wearer, person_id, args.value)
    if args.action == "split":
        return people.split(wearer, person_id, args.track, args.day)
    return people.mark(wearer, person_id, STATUSES[args.action])


def _relate(wearer: Wearer, person_id: str, value: str) -> str:
    known = people.relationships_in_use(wearer.lake)
    correction_id = people.relate(wearer, person_id, value)
    if relationship_word(value, known) not in (None, *known):
        print(f"'{value}' is new to this study, which has {', '.join(known)}.", file=sys.stderr)
    return correction_id


def _wearer(lake: Lake, table: str, column: str, args: Namespace) -> Wearer:
    ids, rows = args.ids, lake.read(table, columns=["participant_id", column])
    if unknown := set(ids) - set(rows[column]):
        raise EgolakeError(f"There is no {column} {min(unknown)} in the table {table}.")
    participants = sorted(set(rows["participant_id"][rows[column].isin(ids)]))
    if len(participants) > 1:
        raise EgolakeError(f"People are never linked across wearers ({', '.join(participants)}).")
    return Wearer(lake, participants[0], CodingSession(coder_name(args.coder, known_coders(lake))))

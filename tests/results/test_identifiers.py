import pandas as pd
import pytest

from egolake.results.identifiers import identifying_columns

SHARED = ["a", "b"] * 4


def found(heading, cells, allowed=()):
    participants = pd.DataFrame(
        {
            "attributes": [{"key": cell} for cell in cells],
            "headings": [{"key": heading}] * len(cells),
        }
    )
    return identifying_columns(participants, allowed).get("key")


@pytest.mark.parametrize(
    "heading",
    [
        *("Name", "full_name", "firstName", "Surname", "Participant name", "Prénom", "Nachname"),
        *("E-mail", "email_address", "Phone", "Phone number", "Mobile", "tel", "Emergency contact"),
        *("DOB", "D.O.B.", "Date of birth", "birthdate", "birth_date", "Fecha de nacimiento"),
        *("Address line 1", "Postcode", "ZIP", "IP address", "NHS number", "MRN", "Notes"),
    ],
)
def test_an_identifying_heading_is_found(heading):
    assert found(heading, SHARED)


@pytest.mark.parametrize(
    "heading",
    [
        *(
            "arm",
            "Site name",
            "arm_name",
            "age",
            "sex at birth",
            "birth_weight",
            "country of birth",
        ),
        *(
            "phone_use",
            "mobile phone hours",
            "social_contact_score",
            "hotel",
            "education",
            "zipper",
        ),
    ],
)
def test_an_ordinary_heading_is_kept(heading):
    assert found(heading, SHARED) is None


@pytest.mark.parametrize(
    ("cells", "is_identifying"),
    [
        (["", "", "ann@example.org"], True),
        (["+44 113 496 0000", "0113 496 0001"], True),
        (["1951-03-02", "1948-11-30"], True),
        (["02/03/1951", "30 Nov 1948"], True),
        (["LS2 9JT", "YO10 5DD"], True),
        (["Ann Lee", "Bo Chan", "Cy Diaz", "Di Eze", "Ed Fox", "Flo Gill"], True),
        (["山田", "佐藤", "鈴木", "高橋", "田中", "伊藤"], True),
        (["2025-03-02", "2025-03-09"], False),
        (["control", "walking"], False),
        (["71", "65", "80", "9", "30.5", "100"], False),
        (["0.123456789012", "1.23456789012"], False),
        (["S01", "S02", "S03", "S04", "S05", "S06"], False),
        (["", ""], False),
    ],
)
def test_identifying_cells_are_found_under_any_heading(cells, is_identifying):
    assert bool(found("q7", cells)) == is_identifying


def test_a_listed_column_is_kept():
    assert found("Date of birth", SHARED, allowed=["date of BIRTH"]) is None

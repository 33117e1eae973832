"""The page of all of a wearer's people. Merges, splits and marks use the day page's requests."""

from pydantic import Field, PositiveInt

from egolake.review import pages, people
from egolake.review.gallery import Gallery
from egolake.review.pages import Change, Page, WearerQuery
from egolake.review.wearer import Wearer

page = Page("people", link="People")


class PeopleQuery(WearerQuery):
    """Which of a wearer's people to send."""

    count: PositiveInt = 30
    unidentified: bool = False


class FacesQuery(WearerQuery):
    """Which of a person's faces to send."""

    person: str
    count: PositiveInt


@page.get("/api/wearers")
def wearers() -> list[str]:
    lake = pages.review().lake
    return sorted(set(lake.participants()) - lake.withdrawn())


@page.get("/api/people")
def listed_people() -> dict:
    asked, wearer = pages.query(PeopleQuery), pages.wearer()
    listing = _gallery(wearer).listing(asked.count, asked.unidentified)
    return listing | {"relationships": people.relationships_in_use(wearer.lake)}


@page.get("/api/faces")
def faces() -> list[dict]:
    asked = pages.query(FacesQuery)
    return _gallery(pages.wearer()).least_alike(asked.person, asked.count)


@page.change("relationship")
class Relate(Change):
    """Says what a person is to the wearer."""

    person: str
    value: str = Field(max_length=200)

    def store(self, wearer: Wearer) -> str:
        return people.relate(wearer, self.person, self.value)


@page.change("split-days")
class SplitDays(Change):
    """Says that a person is someone else on every day on which one of these faces was seen."""

    person: str
    others: list[str]

    def store(self, wearer: Wearer) -> str:
        own = wearer.faces_of(self.person)
        days = own["day"][own["face_id"].isin(self.others)]
        return people.split(wearer, self.person, set(own["face_id"][own["day"].isin(days)]))


def _gallery(wearer: Wearer) -> Gallery:
    return wearer.keep("gallery", None, lambda: Gallery(wearer))

"""A lake's search, which leaves out what is withheld right now."""

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.freshness import withheld_photos, withheld_version
from egolake.vision.context.settings import ContextSettings
from egolake.vision.search.index import PhotoIndex
from egolake.vision.search.queries import PhotoSearch


def photo_search(lake: Lake, cache_bytes: int = 0) -> PhotoSearch:
    """It uses the image-text model of the last run, which made the embeddings."""
    if not lake.has_run():
        raise EgolakeError(f"The lake {lake.root} has no photos yet; `egolake run` adds them.")
    context = lake.last_section("context", ContextSettings)
    if not context.enabled:
        raise EgolakeError(
            "Search needs the image-text model, which the last run had switched off; set "
            "context.enabled, and run `egolake run`."
        )
    return PhotoSearch(PhotoIndex(lake, withheld_photos, withheld_version, cache_bytes), context)

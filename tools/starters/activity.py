"""Rebuilds the activity starter from its phrases: python -m tools.starters.activity"""

from egolake.lifestyle.activity.start import BUNDLE, from_phrases
from egolake.training.registry.versions import Lineage, write_bundle
from egolake.vision.context.settings import ContextSettings


def main() -> None:
    context = ContextSettings()
    lineage = Lineage(
        task="activity",
        configuration_name="starter",
        configuration={},
        seed=0,
        participants=(),
        held_out=(),
        extractors=context.extractors(),
        is_starter=True,
    )
    write_bundle(BUNDLE, from_phrases(context), lineage)


if __name__ == "__main__":
    main()

"""Each camera's field of view, and from it the focal length in pixels."""

import math

_FILM_DIAGONAL_MM = math.hypot(36, 24)
_FISHEYE_FROM_DEGREES = 110
_ASSUMED_DEGREES = 80
FIELDS_OF_VIEW = {
    "narrative": 70,
    "narrative2": 86,
    "autographer": 136,
    "sensecam": 119,
    "revue": 130,
}
"""Of the known wearable cameras, in degrees along the diagonal."""
_SENSOR_SIZES = {"narrative": (2592, 1944), "narrative2": (3264, 2448)}
"""Of the cameras whose software crops photos to level them."""


def focal_length(
    camera: str,
    size: tuple[int, int],
    focal_35mm: float | None = None,
    field_of_view: float | None = None,
) -> tuple[float, str]:
    """Pixels, for a photo of this size, and where the figure came from."""
    diagonal = _uncropped_diagonal(size, _SENSOR_SIZES.get(camera))
    if field_of_view:
        return _from_angle(field_of_view, diagonal), "participants.csv"
    if camera in FIELDS_OF_VIEW:
        return _from_angle(FIELDS_OF_VIEW[camera], diagonal), "profile"
    if focal_35mm:
        return focal_35mm / _FILM_DIAGONAL_MM * diagonal, "exif"
    return _from_angle(_ASSUMED_DEGREES, diagonal), "assumed"


def _from_angle(degrees: float, diagonal: float) -> float:
    half = math.radians(degrees / 2)
    # Lenses this wide are fisheyes, which map angles evenly onto the sensor.
    return diagonal / 2 / (half if degrees >= _FISHEYE_FROM_DEGREES else math.tan(half))


def _uncropped_diagonal(size: tuple[int, int], frame: tuple[int, int] | None) -> float:
    short, long = sorted(size)
    if frame is None or math.isclose(long / short, frame[0] / frame[1], rel_tol=0.01):
        return math.hypot(*size)
    # Levelling leaves at least the square that fits in the frame at 45 degrees.
    if short >= 0.98 * frame[1] / math.sqrt(2) and long <= frame[0]:
        return math.hypot(*frame)
    return math.hypot(*frame) * max(short / frame[1], long / frame[0])

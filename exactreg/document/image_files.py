"""A picture from a file that a text names."""

import os

from exactreg.document.images import Raster
from exactreg.document.pictures import RESOLUTION, shrunk
from exactreg.errors import ExactregError

# In points. An image that does not give its resolution is taken to be a screen's.
_WIDEST = 460
_SCREEN_DOTS = 96


def read_image(path: str) -> Raster:
    """Only the pixels are kept, on white."""
    if "://" in path or path.lower().startswith(("data:", "javascript:")):
        raise ExactregError(
            f"A picture must be a file on this machine, not '{path[:60]}'. Save a copy of it."
        )
    try:
        from PIL import Image, ImageOps
    except ImportError:
        raise ExactregError("A picture from a file needs Pillow. Install the `plot` extra.") from None
    name = os.path.expanduser(path)
    if not os.path.isfile(name):
        raise ExactregError(f"There is no picture '{path}'. Its path starts from the current folder.")
    try:
        with Image.open(name, formats=("PNG", "JPEG", "GIF")) as file:
            dots = float(file.info.get("dpi", [0])[0]) or _SCREEN_DOTS
            drawn = (ImageOps.exif_transpose(file) or file).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ExactregError(f"Cannot read '{path}' as a PNG, JPEG or GIF picture: {error}.") from error
    image = Image.alpha_composite(Image.new("RGBA", drawn.size, "white"), drawn).convert("RGB")
    scale = min(72 / dots, _WIDEST / max(image.size))
    width, height = scale * image.width, scale * image.height
    image.thumbnail((max(1, width * RESOLUTION / 72), max(1, height * RESOLUTION / 72)))
    return shrunk(image, width, height)

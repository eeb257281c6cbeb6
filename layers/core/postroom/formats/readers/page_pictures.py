"""Pictures of pages: decoded within limits, and encoded for a model or a browser."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps

from postroom import inference
from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import sniff

MAX_PIXELS = 12_000_000  # a little over A4 at 300 dpi; OCR gains nothing from more
_THUMBNAIL_TAG = 254


class Pictures:
    """The pages of an image file. Only a TIFF has several; further frames of others are previews."""

    def __init__(self, content: bytes) -> None:
        format = sniff(content)
        if format == "heic":
            from pi_heif import register_heif_opener

            register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
        with _decoding():
            self._image = Image.open(
                io.BytesIO(content), formats=["HEIF" if format == "heic" else format.upper()]
            )
            self.size = self._image.size
            self._frames = list(self._page_frames())

    def __len__(self) -> int:
        return len(self._frames)

    def frame(self, index: int) -> Image.Image:
        """The page as it is stored."""
        with _decoding():
            self._image.seek(self._frames[index])
            return self._image.copy()

    def picture(self, index: int) -> Image.Image:
        """The page in RGB, turned as its EXIF says."""
        with _decoding():
            image: Image.Image = self._image
            image.seek(self._frames[index])
            across, down = (float(dots) for dots in image.info.get("dpi", (1, 1)))
            stretch = across / down if down and 1.5 < across / down < 3 else 1  # a fax has tall pixels
            scale = min(1, (MAX_PIXELS / (image.width * image.height * stretch)) ** 0.5)
            ImageOps.exif_transpose(image, in_place=True)
            size = (max(round(image.width * scale), 1), max(round(image.height * scale * stretch), 1))
            if image.mode.startswith("I"):
                image = image.point(lambda value: value / 257).convert("L")
            elif image.mode not in ("L", "RGB", "RGBA", "CMYK"):
                image = image.convert(
                    "RGBA" if image.has_transparency_data else "L" if image.mode == "1" else "RGB"
                )
            image = image.resize(size, Image.Resampling.BICUBIC)
            if image.mode == "RGBA":
                image = Image.alpha_composite(Image.new("RGBA", size, "white"), image)
            return image.convert("RGB")

    def _page_frames(self) -> Iterator[int]:
        frame = self._image.tell()  # a HEIC file names its main picture
        while True:
            limits.PIXELS.check(self._image.width * self._image.height)
            if not frame or not getattr(self._image, "tag_v2", {}).get(_THUMBNAIL_TAG, 0) & 1:
                yield frame
            frame += 1
            if self._image.format != "TIFF":
                return
            try:
                self._image.seek(frame)
            except EOFError:
                return
            limits.OCR_PAGES.check(frame + 1)


def encode(picture: Image.Image, longest_side: int) -> inference.Image:
    picture.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=88)
    return inference.Image(encoded.getvalue(), "image/jpeg")


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        limits.PIXELS.check(limits.PIXELS.most + 1)
    except (
        OSError,
        SyntaxError,
        ValueError,
        TypeError,
        KeyError,
        EOFError,
        RuntimeError,
        struct.error,
    ) as error:
        raise UnreadableDocument("The image is damaged or incomplete. Scan or export it again.") from error

"""Decoding of text files."""

import codecs
import json

import numpy as np

from hustings.errors import InputError, format_argument, format_parameter

_SAMPLE_BYTES = 20_000  # the detector reads only a few megabytes a second


def detect_encoding(data: bytes) -> str:
    """Return the Unicode encoding that the first bytes identify, else the choice of Firefox's detector."""
    unicode_encoding = json.detect_encoding(data)
    if unicode_encoding != "utf-8" or data.isascii():
        return unicode_encoding
    from chardetng_py import EncodingDetector

    first_non_ascii_index = int(np.argmax(np.frombuffer(data, np.uint8) > 127))
    start = max(first_non_ascii_index - 100, 0)
    stop = start + _SAMPLE_BYTES
    detector = EncodingDetector()
    detector.feed(data[start:stop], last=stop >= len(data))
    return str(detector.guess(tld=None, allow_utf8=True))


def decode_text(data: bytes, label: str, encoding: str | None) -> tuple[str, str]:
    """Return the text, without a byte order mark, and Python's name for its encoding."""
    name = encoding or detect_encoding(data)
    try:
        text = data.decode(name)
    except LookupError:
        raise InputError(
            f"{format_parameter('encoding')}: {name!r} is not a known text encoding for {label}. "
            "Give one such as utf-8, cp1252 or cp1250."
        ) from None
    except ValueError as error:
        if b"\0" not in data or encoding:
            line_number = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            alternative = "utf-8" if codecs.lookup(name).name == "cp1252" else "cp1252"
            raise InputError(
                f"{label}, line {line_number} is not valid {name}. Save the file as UTF-8, or give its "
                f"encoding, such as {format_argument('encoding', alternative)}."
            ) from None
        text = "\0"
    if "\0" in text or text.startswith("%PDF"):
        raise InputError(f"{label} is not text, a workbook or Parquet. Save it as CSV in UTF-8.")
    return text.removeprefix("\ufeff"), codecs.lookup(name).name

"""Opens one layer, and words what is wrong with a file that is none."""

import codecs
import re
from pathlib import Path
from typing import Any

from pxr import Sdf, Tf

from ..conversion import BadInput

LAYER_SUFFIXES = (".usd", ".usda", ".usdc")
HEAD_SIZE = 4096


def commentary(error: Exception) -> str:
    return " ".join(str(getattr(error.args[0], "commentary", error.args[0])).split())


def check_head(path: Path, head: bytes) -> None:
    """OpenUSD goes by the extension, and only .usd may be either text or binary."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise BadInput("it is saved as UTF-16; save it as UTF-8")
    if head.startswith(b"PK"):
        raise BadInput("it is a ZIP archive; if it is a package, name it .usdz")
    if not (is_text(head) or head.startswith(b"PXR-USDC")):
        raise BadInput("it is no USD file, which begins with #usda or PXR-USDC" if head else "it is empty")
    if path.suffix.lower() == (".usdc" if is_text(head) else ".usda"):
        raise BadInput(f"it is {'text' if is_text(head) else 'binary'}, despite its extension; name it .usd")


def is_text(head: bytes) -> bool:
    return head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"#usda")


def open_layer(path: Path) -> Any:
    if path.suffix.lower() not in LAYER_SUFFIXES:
        raise BadInput("Sheaf reads no layers but USD's own, and --allow-missing would render without it")
    with open(path, "rb") as file:
        head = file.read(HEAD_SIZE)
    check_head(path, head)
    try:
        is_untidy = is_text(head) and not re.match(rb"#usda[^\r]*\r?\n", head)
        layer = open_untidy_text(path) if is_untidy else Sdf.Layer.FindOrOpen(str(path))
    except UnicodeEncodeError:
        raise BadInput("its path is not UTF-8, as OpenUSD needs; rename it") from None
    except UnicodeDecodeError:
        raise BadInput("it is not UTF-8; save it as that") from None
    except Tf.ErrorException as error:
        cause = syntax_error(error) if is_text(head) else f"it is cut off or damaged: {commentary(error)}"
        raise BadInput(cause) from None
    if not layer:
        raise BadInput("it is cut off or damaged")
    return layer


def open_untidy_text(path: Path) -> Any:
    """OpenUSD takes nothing before the header, and no CR alone for a line's end.

    Blank lines move behind the header, so that line numbers hold.
    """
    layer = Sdf.Layer.New(Sdf.FileFormat.FindById("usda"), str(path))
    layer.ImportFromString(re.sub(r"\A(\s*)(#usda.*)", r"\2\1", path.read_text("utf-8-sig")))
    return layer


def syntax_error(error: Exception) -> str:
    """Without the file's path and the names of the parser's rules."""
    try:
        text = commentary(error)
    except UnicodeDecodeError:  # It quotes the line.
        return "it is not UTF-8; save it as that"
    return re.sub(r"^(?:.*?:)?(\d+):\d+: ", r"line \1: ", re.sub(r" matching \S*::\S+", "", text))

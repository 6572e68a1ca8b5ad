"""XML, through Expat. Errors give the line."""

import re
from typing import BinaryIO
from xml.parsers import expat

from .conversion import BadInput

CHUNK_SIZE = 1 << 20
LATE_DECLARATION = re.compile(rb"\A(\xef\xbb\xbf|)(\s+)(<\?xml\s[^>]*>)")


def cause_of(error: expat.ExpatError, file: BinaryIO, offset: int) -> str:
    cause = expat.ErrorString(error.code)
    if cause in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN):
        cause = "it is cut off"
    elif cause == expat.errors.XML_ERROR_INVALID_TOKEN:
        file.seek(offset)
        if not file.read(1).isascii():
            return "it is not UTF-8; save it as that"
    return f"not valid XML: {cause}"


def parse_xml(parser: expat.XMLParserType, file: BinaryIO) -> None:
    """Feeds the whole file to a parser that has its handlers."""
    def refuse_entity(*_: object) -> None:
        raise BadInput(f"line {parser.CurrentLineNumber}: it declares an entity, which is not allowed")

    parser.EntityDeclHandler = refuse_entity
    # Nothing may precede the declaration. Blank lines move behind it, so that line numbers hold.
    chunk = LATE_DECLARATION.sub(rb"\1\3\2", file.read(CHUNK_SIZE))
    try:
        while chunk:
            parser.Parse(chunk)
            chunk = file.read(CHUNK_SIZE)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise BadInput(f"line {error.lineno}: {cause_of(error, file, parser.ErrorByteIndex)}") from None
    except (ValueError, LookupError) as error:  # It declares an encoding that Expat lacks.
        raise BadInput(f"line 1: {error}; save it as UTF-8") from None

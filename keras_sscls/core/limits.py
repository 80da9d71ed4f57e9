"""The most that an input may hold. `docs/reference/data.md` states each of these."""

RECORD_CHARACTERS = 10_000_000  # in a line, a row, a JSON object or a file of a folder
TEXT_TOKENS = 8192  # that a model reads of one text, unless its run says otherwise
TEXT_CHARACTERS = 131_072
DOCUMENT_SENTENCES = 100_000
NESTING = 100  # levels of JSON
LABELS = 10_000
SDLA_LABELS = 500  # its CRF weighs every pair of them at each sentence
SPARSE_CELLS = 5_000_000  # in the used areas of a workbook's sparse sheets
SHEET_SPREAD = 4  # a sheet is sparse at so many times the area of its rows and columns with values,
SHEET_SPARSITY = 1000  # or at so many cells for each with a value
UNPACKED_RATIO = 100
UNPACKED_BYTES = 256_000_000  # allowed at any ratio


def unpacked_bytes(packed_bytes: int) -> int:
    """What a gzip file or a workbook of this size may unpack to."""
    return max(UNPACKED_BYTES, UNPACKED_RATIO * packed_bytes)

"""Limits on what is read. Each is well above real use, and a file past one is refused at once."""

MIB = 2**20

MAX_LINE_BYTES = 64 * MIB
MAX_HEADER_BYTES = 32 * MIB
MAX_SAMPLES = 1_000_000
MAX_PLOIDY = 255

#: How many times its compressed size a VCF may grow to, plus one for each sample column.
MAX_EXPANSION = 100
EXPANSION_GRACE_BYTES = 16 * MIB

#: Term lists, case files, pedigrees, panels and regions, once decompressed.
MAX_TEXT_BYTES = 64 * MIB
MAX_DOCUMENT_BYTES = 4 * MIB
MAX_TERMS = 1_000
MAX_NESTING = 50
MAX_DOCUMENT_VALUES = 200_000

#: How many problems of one file are listed before the rest are only counted.
MAX_PROBLEMS = 20

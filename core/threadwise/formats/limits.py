"""How much input is read. Anything past a limit is refused before it fills memory or disk."""

MB = 1024**2

FILE_SIZE = 1024 * MB  # A file that is read whole.
TOTAL_SIZE = 8192 * MB  # JSON Lines, which is streamed, and everything that one read unpacks.
EXPANSION = 300  # Unpacked size over packed size; text reaches about 10.
EXPANSION_FREE = 64 * MB  # Below this, any expansion is harmless.
FILES = 500_000
ARCHIVE_DEPTH = 3
NESTING = 100  # Lists and objects under a key that is carried through.
MESSAGE_LENGTH = 1_000_000  # Characters.
LINE_LENGTH = 32 * MB

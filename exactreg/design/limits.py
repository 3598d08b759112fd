"""How large a formula may be. Each limit is checked before the work that it bounds."""

MAX_LENGTH = 100_000
MAX_DEPTH = 60
MAX_COLUMNS = 2_000
MAX_LEVELS = MAX_COLUMNS
MAX_ORDER = 30  # Variables in one interaction.
MAX_EXPANSION = 2_000_000  # Terms formed while expanding, repeats included.
MAX_POWER = 2_000
MAX_ORTHOGONAL_DEGREE = 30
MAX_VECTOR = 1_000_000  # Values in c(...), 1:n or seq(...).
MAX_POSITIONS = 100_000_000  # Rows that are picked by their positions.
MAX_STEPS = 50_000  # Parts of nested conditions and lags, which are worked out more than once.
MAX_NUMBER_BITS = 200_000
MAX_COLUMN_BITS = 2**34
MAX_RUNNING_ROWS = 2_000  # Of a running sum whose entries are each added up anew.

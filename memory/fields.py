from typing import Any

import numpy as np
from pgvector.django import VectorField

HALF = b"\x02"  # ends a vector of 16-bit floats, whose odd length tells it from one of 32-bit floats


class PackedVectorField(VectorField):
    """A pgvector column. On SQLite it holds 16-bit floats: a tenth of the text form, and read without parsing."""

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        if value is None or hasattr(value, "as_sql"):
            return value
        rounded = np.asarray(
            self.to_python(value) if isinstance(value, str) else value, dtype="<f2"
        )  # on both stacks, so that they rank alike
        if connection.vendor == "sqlite":
            return rounded.tobytes() + HALF
        return super().get_db_prep_value(rounded.astype(np.float32), connection)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        if not isinstance(value, bytes):
            return super().from_db_value(value, expression, connection)
        floats = np.frombuffer(value[:-1], dtype="<f2") if len(value) % 2 else np.frombuffer(value, dtype="<f4")
        return floats.astype(np.float32)

"""Seeded tests that hold Nilas's table and view metadata against Iceberg's reference server."""

import pytest

pytest.register_assert_rewrite("oracle.comparison")

"""The checks that CI runs beside the tests, and the count that it ends with."""

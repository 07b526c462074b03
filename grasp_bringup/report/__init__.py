"""Trial logs as one page and one table."""

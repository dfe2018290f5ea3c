"""English, with no storage: words, clauses, mentions, times, and turning "I" into "you"."""

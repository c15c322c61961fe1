"""The parts of scripts/bench, and what the scripts/compare-* share."""

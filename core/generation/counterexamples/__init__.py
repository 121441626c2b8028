"""A small graph that breaks each constraint of each shape."""

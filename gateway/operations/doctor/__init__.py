"""The checks behind `mindgate doctor`. None downloads, stores or starts anything."""

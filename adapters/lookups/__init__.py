"""Outside services that know about terms and things."""

"""`owlsmith graph`: the commands on a store."""

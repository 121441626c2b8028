"""What model agents are shown, and how their proposals are checked. No model is called here."""

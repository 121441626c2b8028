// Signing out of a server that has a token.

"""Which file an import names, by the rules of each language and the project's manifests."""

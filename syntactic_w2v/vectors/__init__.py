"""Reading and writing word vectors, whoever trained them. The public names are imported from the top of the package."""

"""One module for each target of the catalog, with a function `files(platform, facts)`."""

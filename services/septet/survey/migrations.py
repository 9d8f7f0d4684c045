"""How a service's schema is brought up to date."""

from collections.abc import Sequence

from septet.survey.building import Image
from septet.survey.clues import Clue
from septet.survey.packaging import Packaged
from septet.survey.paths import name_of
from septet.survey.tree import Tree
from septet_schemas.survey import Evidence

_SQL = {"postgres", "mysql"}


def find_migration(tree: Tree, project: Packaged, image: Image, kinds: Sequence[str]) -> Clue[list[str]] | None:
    """The command that migrates it, in its image. `kinds` are the types of its datastores."""
    return project.app.migrate if _SQL & set(kinds) and not image.is_theirs else None


def find_schema_files(tree: Tree, project: Packaged, kinds: Sequence[str]) -> Clue[list[str]] | None:
    """SQL files that create its schema, in order. Ask only where there is no migration."""
    files = [path for path in tree.under(project.app.path) if name_of(path) == "schema.sql"][:1]
    return Clue(files, Evidence(file=files[0], says="its schema")) if files and _SQL & set(kinds) else None

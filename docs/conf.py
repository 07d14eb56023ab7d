"""Sphinx's settings. The source folder is the project's root, so that one link works on the site and in a clone."""

from importlib import metadata

project = "Fridge Feast"
release = metadata.version("fridgefeast-env")

root_doc = "docs/index"
include_patterns = ["docs/*.md", "CHANGELOG.md", "CONTRIBUTING.md"]
exclude_patterns = [".*", "build", "runs", "**/node_modules"]  # Sphinx would otherwise walk through these.

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4

default_role = "literal"  # In a docstring, backticks mark code, as in Markdown.
add_module_names = False
autodoc_member_order = "bysource"
maximum_signature_line_length = 90
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_copy_source = False

"""Sphinx's configuration. `make docs` builds the Markdown of docs/ and of the top folder into out/manual."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = "owlsmith"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "expansion"]

root_doc = "docs/index"
include_patterns = ["*.md", "docs", "docs/**"]
myst_heading_anchors = 3
smartquotes = False

default_role = "code"
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
napoleon_use_ivar = True
autodoc_preserve_defaults = True
add_module_names = False
maximum_signature_line_length = 90
toc_object_entries = False

html_theme = "furo"
html_title = "owlsmith"
html_extra_path = ["index.html"]
html_copy_source = False
html_show_copyright = False
html_use_index = False
html_show_sphinx = False

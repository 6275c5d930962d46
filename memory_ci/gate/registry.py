"""Names and codes shared with `syn`. Generated from the Rust registry by `make generate`."""

PROTOCOL_VERSION = 1

# Each invariant's title, and the severity of each code that it reports.
INVARIANTS: dict[str, tuple[str, dict[str, str]]] = {
    "INV-1": ("index", {
        "index-mismatch": "fail",
    }),
    "INV-2": ("text", {
        "unreadable-file": "fail",
        "conflict-marker": "fail",
        "fenced-conflict-marker": "warn",
        "control-character": "warn",
        "not-utf8": "warn",
    }),
    "INV-3": ("headers", {
        "bad-frontmatter": "warn",
        "stacked-frontmatter": "warn",
    }),
    "INV-13": ("facts", {
        "inverted-validity": "fail",
        "contradiction": "fail",
        "unreadable-date": "warn",
    }),
}

# The severity of each code that a surface reports.
SURFACES: dict[str, dict[str, str]] = {
    "storage": {
        "pending-transaction": "fail",
    },
    "transitions": {
    },
    "receipts": {
    },
    "trust_freshness": {
    },
    "identity": {
    },
    "witness": {
    },
}

# Why an aggregate is `skip` or `partial`, or why something counts as unassessed.
GAPS: dict[str, str] = {
    "no-index": "there is no index to compare",
    "needs-deep": "facts are checked only with --deep",
    "legacy-workspace": "the workspace has no ledger",
    "undated-fact": "facts whose validity could not be read",
    "unread-file": "documents and folders that could not be read",
    "placeholder": "facts with template placeholders",
    "stray-validity": "validity fields outside a header, table or list item",
    "submodule": "submodules and nested repositories",
    "foreign-import": "imports of files that are not documents, or lie outside the workspace",
    "foreign-symlink": "symlinks that lead to no document or folder in the workspace",
}

# File names are compared in lower case; folder names exactly.
MARKDOWN_SUFFIXES = (
    ".md",
    ".markdown",
    ".mdc",
)
AGENT_FILE_NAMES = (
    ".augment-guidelines",
    ".clinerules",
    ".continuerules",
    ".cursorrules",
    ".goosehints",
    ".roorules",
    ".rules",
    ".windsurfrules",
)
BUILD_FILE_NAMES = (
    "gnumakefile",
    "makefile",
    "package.json",
)
BUILD_FILE_SUFFIXES = (
    ".mk",
)
DEPENDENCY_FOLDERS = (
    ".direnv",
    ".gradle",
    ".mypy_cache",
    ".next",
    ".nox",
    ".pnpm-store",
    ".pytest_cache",
    ".ruff_cache",
    ".terraform",
    ".tox",
    ".venv",
    "__pycache__",
    "bower_components",
    "node_modules",
    "site-packages",
    "target",
    "venv",
)

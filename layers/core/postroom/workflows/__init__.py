"""The shipped modules, workflows, schemas and templates."""

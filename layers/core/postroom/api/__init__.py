"""The HTTP API. `postroom.api.app.handle` answers one API Gateway event; docs/reference/api.md describes the routes."""

"""The public REST API, and the web app."""

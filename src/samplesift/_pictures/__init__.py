"""The data behind each of the audit's pictures. `pl` draws it with matplotlib, and the report as SVG."""

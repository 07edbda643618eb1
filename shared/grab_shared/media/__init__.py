"""The one place that opens video, so that a time means the same picture everywhere.

Users' files can crash or hang a decoder, so call what reads them through a `Sandbox`.
"""

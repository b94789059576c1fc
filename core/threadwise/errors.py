"""Failures that a user can act on. Pages and commands show their message and nothing else."""


class ThreadwiseError(Exception):
    """The base of every error that Threadwise raises on purpose."""


class InputError(ThreadwiseError):
    """A file, an option or an edit is not valid. Nothing was changed."""


class NotFoundError(ThreadwiseError):
    """The project holds no such stream, message, person or model."""


class ProjectError(ThreadwiseError):
    """The project folder or its database cannot be used."""


class ForbiddenError(ThreadwiseError):
    """This person's role does not allow it."""
